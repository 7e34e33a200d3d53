import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from pu_bench.data.downloads import PinnedFile
from pu_bench.errors import InputError

CONTENT = b"label,gt,text\n"


@pytest.fixture
def served(monkeypatch):
    """A pinned file on a local server, and the paths that the server has been asked for."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(404 if self.path == "/gone" else 200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write({"/cut": CONTENT[:5], "/other": CONTENT[::-1]}.get(self.path, CONTENT))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        yield PinnedFile("a.csv", url, hashlib.sha256(CONTENT).hexdigest()), asked
        server.shutdown()


def test_a_file_is_fetched_once(served, tmp_path):
    file, asked = served
    for _ in range(2):
        assert file.find([tmp_path / "new"], download=True).read_bytes() == CONTENT
    assert asked == ["/"]
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["a.csv"]


@pytest.mark.parametrize(
    ("path", "words"), [("gone", "404"), ("cut", "broken"), ("other", "SHA256")]
)
def test_a_failed_download_leaves_nothing(served, tmp_path, path, words):
    file, _ = served
    with pytest.raises(InputError, match=words):
        replace(file, url=file.url + path).find([tmp_path], download=True)
    assert not list(tmp_path.iterdir())


def test_a_missing_or_changed_copy_is_named_and_left_alone(served, tmp_path):
    file, asked = served
    with pytest.raises(InputError, match=r"a\.csv is missing"):
        file.find([tmp_path], download=False)
    (tmp_path / "a.csv").write_text("mine")
    with pytest.raises(InputError, match=r"a\.csv has the wrong checksum"):
        file.find([tmp_path], download=True)
    assert (asked, (tmp_path / "a.csv").read_text()) == ([], "mine")
