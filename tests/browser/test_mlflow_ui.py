"""MLflow's UI as `pu-bench ui` serves it, on an output folder that has been moved."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import pandas as pd
import pytest
from playwright.sync_api import expect

from pu_bench.experiments.store.views import NAME_COLUMN
from pu_bench.report.colours import colour_of

pytestmark = pytest.mark.slow

PU_BENCH = [sys.executable, "-m", "pu_bench"]
PAPER = "reproduce seed=0,1 noise.rate=0,0.2 prior=bbe method=upu,ramp,trunc_logistic"
SWEEP = "run -m dataset=heart method=nnpu,ramp trainer.lr=0.01,0.1 seed=0,1 save=[scores]"
LARGE = "run -m dataset=heart method=nnpu,ramp,upu noise.rate=0,0.2,0.4 seed=range(12) prior=bbe"
CELLS = """rows => rows.map(row => [
    row.getAttribute('row-index'),
    [...row.querySelectorAll('.ag-cell')].map(cell => [cell.getAttribute('col-id'), cell.innerText]),
])"""
LINES = """plot => plot.data.filter(t => t.mode == 'lines+markers').map(t => [t.x, t.y, t.marker.color])"""
METHODS = ("ramp", "trunc_logistic", "upu")


def run(line, folder):
    return subprocess.check_output([*PU_BENCH, *line.split()], cwd=folder, text=True)


def links_in(said):
    return dict(re.findall(r"^(.+): (http\S+)", said, re.MULTILINE))


@pytest.fixture(scope="module")
def served(tmp_path_factory, empty_store, serving):
    """The server's address, the links that were printed by title, and the output folder."""
    folder = tmp_path_factory.mktemp("ui")
    (folder / "outputs").mkdir()
    shutil.copy(empty_store, folder / "outputs")
    run(f"{PAPER} dataset=synthetic,heart", folder)
    (folder / "outputs").rename(folder / "moved")
    with (
        pytest.MonkeyPatch.context() as patch,
        (folder / "log").open("w") as log,
    ):
        patch.setenv("PU_BENCH_CACHE", str(folder / "cache"))
        with serving("pu_bench ui output_dir=moved", cwd=folder, stdout=log) as uri:
            urlopen(uri).close()  # once it has started
            links = links_in((folder / "log").read_text())
            for name, line in {"large": LARGE, "small": SWEEP}.items():
                links[name] = links_in(run(f"{line} output_dir=moved", folder))["View"]
            yield uri, links, folder / "moved"


@pytest.fixture
def page(browser, served, request):
    page = browser.new_page(viewport={"width": 1500, "height": 900})
    page.set_default_timeout(120_000)
    expect.set_options(timeout=120_000)
    page.route(lambda url: not url.startswith("http://127.0.0.1:"), lambda route: route.abort())
    yield page
    if folder := os.environ.get("PU_BENCH_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{request.node.name}.png"))
    page.close()


def on_screen(page, link=None, metric="test/accuracy"):
    """Each row's mean, as the table shows it."""
    if link:
        page.goto("about:blank")
        page.goto(link)
    column = f"metrics.`{metric}`"
    is_mean = r"\d" if metric.startswith("mean/") else r"\(average\)"
    page.locator(f".ag-cell[col-id='{column}']", has_text=re.compile(is_mean)).first.wait_for()
    rows = {}  # a row comes in parts, since its first columns are pinned
    for place, cells in page.locator(".ag-row").evaluate_all(CELLS):
        rows.setdefault(place, {}).update(cells)
    # A name follows its colour, which is there for screen readers.
    names = (re.search(r"#\w+\s+(?:Group: )?(.*)", row[NAME_COLUMN])[1] for row in rows.values())
    values = (float(row[column].split()[0]) for row in rows.values())
    return dict(zip(names, values, strict=True))


def means(file, name):
    rows = pd.read_csv(file).to_dict("records")
    return pytest.approx({name(row): row["accuracy_mean"] / 100 for row in rows}, abs=1e-5)


def table_means(folder, table):
    return means(folder / f"report/{table}.csv", lambda r: f"η={r['noise.rate']} {r['method']}")


def test_the_grouped_means_are_the_reports(page, served):
    front_page, links, folder = served
    assert on_screen(page, front_page) == table_means(folder, "table2")
    assert on_screen(page, links["Table 1: the data sets"], "data/rows") == {
        "heart": 303,
        "synthetic": 2000,
    }
    assert on_screen(page, links["Table 5: τ"]) == means(
        folder / "report/table5.csv", lambda row: f"tau={row['method.tau']}"
    )
    assert on_screen(page, links["small"]) == means(
        max(folder.glob("sweeps/*/summary.csv")),
        lambda row: f"{row['method']} trainer.lr={row['trainer.lr']}",
    )


def test_a_sweep_of_over_100_runs_shows_its_right_means_at_its_own_link(page, served):
    uri, links, folder = served
    assert links["large"].startswith(uri)
    summary = sorted(folder.glob("sweeps/*/summary.csv"))[-2]
    assert pd.read_csv(summary)["n"].sum() == 108
    assert on_screen(page, links["large"], "mean/test/accuracy") == means(
        summary, lambda row: f"{row['method']} η={row['noise.rate']}"
    )


def test_a_view_survives_back_a_reload_and_a_copied_address(page, served):
    _, links, folder = served
    expected = table_means(folder, "table3")
    assert on_screen(page, links["Table 3: Heart"]) == expected
    copied = page.evaluate("location.href")
    assert "searchFilter" in copied  # which would keep MLflow from applying the view
    page.locator(".ag-row [col-id='attributes.`Run Name`'] svg").first.click()
    page.get_by_role("link", name=re.compile("^ramp ")).first.click()
    page.get_by_role("tab", name="Artifacts").wait_for()
    page.evaluate("history.back()")
    assert on_screen(page) == expected
    page.reload()
    assert on_screen(page) == expected
    assert on_screen(page, copied) == expected


def assert_has_the_reports_lines(page, folder):
    plot = page.locator(".js-plotly-plot").first
    plot.locator(".point").first.wait_for()
    lines = dict(zip(METHODS, plot.evaluate(LINES), strict=True))
    drawn = {
        (method, step / 100): y
        for method, (steps, ys, _) in lines.items()
        for step, y in zip(steps, ys, strict=True)
    }
    assert drawn == means(folder / "report/table3.csv", lambda r: (r["method"], r["noise.rate"]))
    assert [colour for *_, colour in lines.values()] == list(map(colour_of, METHODS))
    low, high = plot.evaluate("plot => plot.layout.yaxis.range")
    assert 0.7 < (max(drawn.values()) - min(drawn.values())) / (high - low) < 1


def choose_view(page, shown, wanted):
    page.get_by_role("button", name=shown).click()
    page.get_by_text(wanted).click()


def test_the_lines_against_noise_are_the_reports_by_link_or_by_menu(page, served):
    _, links, folder = served
    page.goto(links["Accuracy against noise: Heart"])
    assert_has_the_reports_lines(page, folder)
    choose_view(page, "Accuracy against noise", "Table 2: Synthetic")
    assert on_screen(page) == table_means(folder, "table2")
    choose_view(page, "Table 2", "Accuracy against noise: Heart")
    assert_has_the_reports_lines(page, folder)
    page.reload()
    assert_has_the_reports_lines(page, folder)


def test_another_stores_ui_passes_a_link_on_or_says_so(page, served, serving, store, monkeypatch):
    uri, links, folder = served
    monkeypatch.setenv("PU_BENCH_CACHE", str(folder.parent / "cache"))
    with serving(f"pu_bench ui tracking.uri={store.file}", cwd=store.file.parent) as other:
        link = links["small"].replace(uri, other)
        assert on_screen(page, link) == on_screen(page, links["small"])
        page.goto("about:blank")
        page.goto(re.sub(r"store=\w+", "store=00000000", link), wait_until="commit")
        expect(page.get_by_text("This UI shows another store")).to_be_visible()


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
    plot = page.get_by_role("tabpanel", name="Parallel Coordinates Plot")
    expect(plot).to_contain_text(re.compile(r"Metrics:\s*accuracy"))
    expect(page.get_by_role("link", name="Model registry")).to_be_visible()  # GenAI's menu has none


def test_a_runs_page_has_its_data_set_and_its_files(page, served):
    page.goto(served[1]["All runs"])
    page.get_by_role("link", name="ramp seed=1 trainer.lr=0.1").click()
    expect(page.get_by_text(re.compile(r"heart \(\w+\)")).first).to_be_visible()
    page.get_by_role("tab", name="Artifacts").click()
    expect(page.get_by_text("scores.csv").first).to_be_visible()
    page.get_by_text("config.yaml").first.click()
    expect(page.get_by_text("RiskMinimizer")).to_be_visible()
