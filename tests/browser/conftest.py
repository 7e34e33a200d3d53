import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    """The system's browsers, so that Playwright downloads none."""
    if not (program := shutil.which(request.param)):
        pytest.skip(f"{request.param} is not installed")
    # This channel drives an ordinary Firefox, and not Playwright's patched one.
    channel = "moz-firefox" if request.param == "firefox" else None
    with sync_playwright() as playwright:
        opened = playwright[request.param].launch(executable_path=program, channel=channel)
        yield opened
        opened.close()
