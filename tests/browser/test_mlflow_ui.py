"""MLflow's UI as `pu-bench ui` serves it, on an output folder that has been moved."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

PU_BENCH = [sys.executable, "-m", "pu_bench"]
PAPER = "reproduce dataset=synthetic,heart seed=0,1 noise.rate=0,0.2 prior=bbe"
PAPER += " method=upu,ramp,trunc_logistic"
SWEEP = "run -m dataset=heart method=nnpu,ramp trainer.lr=0.01,0.1 seed=0,1 save=[scores]"
CELLS = """rows => rows.map(row => [
    row.getAttribute('row-index'),
    [...row.querySelectorAll('.ag-cell')].map(cell => [cell.getAttribute('col-id'), cell.innerText]),
])"""


@pytest.fixture(scope="module")
def served(tmp_path_factory, empty_store, serving):
    """The server's address, the links that were printed by title, and the output folder."""
    folder = tmp_path_factory.mktemp("ui")
    (folder / "outputs").mkdir()
    shutil.copy(empty_store, folder / "outputs")
    for line in (PAPER, SWEEP):
        said = subprocess.check_output([*PU_BENCH, *line.split()], cwd=folder, text=True)
    (folder / "outputs").rename(folder / "moved")
    with (
        (folder / "log").open("w") as log,
        serving("pu_bench ui output_dir=moved", cwd=folder, stdout=log) as uri,
    ):
        said = said.replace("http://127.0.0.1:5000", uri) + (folder / "log").read_text()
        yield uri, dict(re.findall(r"^(.+): (http\S+)", said, re.MULTILINE)), folder / "moved"


@pytest.fixture
def page(browser, served, request):
    page = browser.new_page(viewport={"width": 1500, "height": 900})
    page.set_default_timeout(120_000)
    expect.set_options(timeout=120_000)
    page.route(lambda url: not url.startswith(served[0]), lambda route: route.abort())
    yield page
    if folder := os.environ.get("PU_BENCH_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{request.node.name}.png"))
    page.close()


def on_screen(page, link, metric="test/accuracy"):
    """Each group's mean, as the table shows it."""
    page.goto("about:blank")
    page.goto(link)
    page.locator(f"[col-id='metrics.`{metric}`']", has_text="(average)").first.wait_for()
    rows = {}  # a row comes in parts, since its first columns are pinned
    for place, cells in page.locator(".ag-row").evaluate_all(CELLS):
        rows.setdefault(place, {}).update(cells)
    names = (re.search("Group: (.*)", row["attributes.`Run Name`"])[1] for row in rows.values())
    values = (float(row[f"metrics.`{metric}`"].split()[0]) for row in rows.values())
    return dict(zip(names, values, strict=True))


def means(file, name):
    rows = pd.read_csv(file).to_dict("records")
    return pytest.approx({name(row): row["accuracy_mean"] / 100 for row in rows}, abs=1e-5)


def test_the_grouped_means_are_the_reports(page, served):
    front_page, links, folder = served
    for link, table in ((front_page, "table2"), (links["Table 3: Heart"], "table3")):
        assert on_screen(page, link) == means(
            folder / f"report/{table}.csv", lambda row: f"η={row['noise.rate']} {row['method']}"
        )
    assert on_screen(page, links["Table 1: the data sets"], "data/rows") == {
        "heart": 303,
        "synthetic": 2000,
    }
    assert on_screen(page, links["Table 5: τ"]) == means(
        folder / "report/table5.csv", lambda row: f"tau={row['method.tau']}"
    )
    summary = means(
        max(folder.glob("sweeps/*/summary.csv")),
        lambda row: f"{row['method']} trainer.lr={row['trainer.lr']}",
    )
    assert on_screen(page, links["Latest sweep"]) == summary
    assert on_screen(page, links["View"]) == summary


def test_the_lines_against_noise_are_the_reports(page, served):
    _, links, folder = served
    page.goto(links["Accuracy against noise: Heart"])
    plot = page.locator(".js-plotly-plot").first
    plot.locator(".point").first.wait_for()
    lines = plot.evaluate("p => p.data.filter(t => t.mode == 'lines+markers').map(t => [t.x, t.y])")
    drawn = {
        (method, step / 100): y
        for method, line in zip(("ramp", "trunc_logistic", "upu"), lines, strict=True)
        for step, y in zip(*line, strict=True)
    }
    assert drawn == means(
        folder / "report/table3.csv", lambda row: (row["method"], row["noise.rate"])
    )


def test_two_methods_are_compared_on_accuracy(page, served):
    page.goto(served[1]["Accuracy against noise: Heart"].removesuffix("&compareRunsMode=CHART"))
    for method in ("ramp", "upu"):
        group = page.locator(".ag-row", has_text=f"Group: {method}").first
        group.locator("[col-id='attributes.`Run Name`'] svg").first.click()
        page.get_by_role("link", name=re.compile(f"^{method} ")).first.wait_for()
        page.locator(f".ag-row[row-id='{group.get_attribute('row-id')}'] input").first.check()
    if folder := os.environ.get("PU_BENCH_SCREENSHOTS"):
        page.screenshot(path=Path(folder, "two_methods.png"))
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_text("Comparing 8 Runs")).to_be_visible()
    expect(
        page.locator(".js-plotly-plot .axis-title", has_text=re.compile("^accuracy$"))
    ).to_be_visible()
    expect(page.get_by_role("link", name="Model registry")).to_be_visible()  # GenAI's menu has none


def test_a_runs_page_has_its_data_set_and_its_files(page, served):
    page.goto(served[1]["All runs"])
    page.get_by_role("link", name="ramp seed=1 trainer.lr=0.1").click()
    expect(page.get_by_text(re.compile(r"heart \(\w+\)")).first).to_be_visible()
    page.get_by_role("tab", name="Artifacts").click()
    expect(page.get_by_text("scores.csv").first).to_be_visible()
    page.get_by_text("config.yaml").first.click()
    expect(page.get_by_text("RiskMinimizer")).to_be_visible()
