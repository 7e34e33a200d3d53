"""Our own pages in a real browser, at a phone's width and a desk's, and in print."""

import itertools
import json
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pandas as pd
import pytest

from pu_bench.report.statistics import METRICS
from pu_bench.report.study import Asked
from pu_bench.report.sweep import write_sweep
from tests.report.conftest import invented_run, invented_runs
from tests.report.shipped import write_study

pytestmark = pytest.mark.slow

PAGES = ["paper", "leaderboard", "sweep"]
WIDTHS = [390, 1280]
ODD_NAME = "</script><b>"
KEYS = ["dataset", "method", "trainer.lr", "noise.rate"]
A4_TEXT = 680  # pixels between the margins


def sweep_runs():
    """No two settings have the same mean. One run failed, and one method sees true labels."""
    grid = itertools.product(
        ["heart", "mnist"], ["nnpu", ODD_NAME], [0.1, 1e-5, 1e-3], [0.0, 0.2], range(3)
    )
    rows = []
    for place, (dataset, method, lr, rate, seed) in enumerate(grid):
        run = invented_run("grid", dataset, "nnpu", rate, seed)
        run |= {name: value - place / 997 for name, value in run.items() if "test/" in name}
        run |= {"method": method, "trainer.lr": lr, "cell": str(place)}
        rows.append(run | {"sees_true_labels": method == ODD_NAME})
    rows[0] = {name: value for name, value in rows[0].items() if "/" not in name}
    rows[0]["status"] = "failed"
    return pd.DataFrame(rows)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, runs = tmp_path_factory.mktemp("pages"), invented_runs()
    write_study("paper", runs, [], folder / "paper")
    write_study("leaderboard", runs.query("part == 'grid'"), [], folder / "leaderboard")
    write_sweep(sweep_runs(), Asked(axes=tuple(KEYS), baseline="nnpu"), folder / "sweep")
    return folder


@pytest.fixture
def visit(browser, folder):
    """Opens a page offline, and fails the test if the page logs an error."""
    context, errors = browser.new_context(offline=True), []
    context.on("weberror", lambda error: errors.append(str(error.error)))
    context.on("console", lambda message: errors.append(message.text))

    def open_page(name, width=1280):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.goto((folder / name / "index.html").as_uri())
        return page

    yield open_page
    context.close()
    assert errors == []


def each(page, selector, expression):
    return page.eval_on_selector_all(selector, f"all => all.map(e => {expression})")


def page_width(page):
    return page.evaluate("document.documentElement.scrollWidth")


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("name", PAGES)
def test_a_page_fits_and_links_every_file(visit, folder, name, width):
    page = visit(name, width)
    each(page, "details", "e.open = true")
    assert page_width(page) <= width
    assert max(each(page, "figcaption", "e.getBoundingClientRect().right")) <= width
    assert min(each(page, "img", "e.width / e.naturalWidth")) > 0.54  # 10-point text is 10 pixels

    links = list(map(urlsplit, each(page, "a", "e.href")))
    files = {path for path in (folder / name).rglob("*.*") if ".sections" not in path.parts}
    linked = {Path(url2pathname(link.path)) for link in links}
    assert {link.fragment for link in links} <= {"", *each(page, "[id]", "e.id")}
    if (tracks := folder / name / "tracks.html") in linked:
        page.goto(tracks.as_uri())
        assert page_width(page) <= width
        linked |= {Path(url2pathname(urlsplit(link).path)) for link in each(page, "a", "e.href")}
    assert linked | {folder / name / "index.html"} == files


def test_on_a_phone_a_row_keeps_its_name_while_the_table_scrolls(visit):
    table = visit("paper", 390).locator(".scroll:has(table)").first
    assert table.evaluate("e => (e.scrollLeft = 1000, e.scrollLeft)") > 100
    name = table.locator("td:visible").first
    assert (name.inner_text(), name.bounding_box()["x"]) == (
        "0.0, upu",
        pytest.approx(table.bounding_box()["x"], abs=1),
    )


@pytest.mark.parametrize("name", PAGES)
def test_in_print_nothing_is_folded_or_cut(browser, visit, name):
    if browser.browser_type.name == "firefox":
        pytest.skip("Playwright cannot have this Firefox lay a page out for print")
    page = visit(name, A4_TEXT)
    each(page, "details", "e.open = false")
    page.emulate_media(media="print")
    assert all(each(page, "table, img", "e.checkVisibility()"))
    assert max(each(page, "table, img, svg", "e.getBoundingClientRect().right")) <= A4_TEXT


def plotted(page):
    points = each(page, ".point", "[e.dataset.setting, Number(e.dataset.mean)]")
    means = {tuple(json.loads(setting)[key] for key in KEYS): mean for setting, mean in points}
    assert len(means) == len(points)
    return means


@pytest.mark.parametrize("width", WIDTHS)
def test_every_metric_against_every_key_shows_the_summarys_means(visit, folder, width):
    summary = pd.read_csv(folder / "sweep/summary.csv", dtype=dict.fromkeys(KEYS, str))
    page = visit("sweep", width)
    for key, metric in itertools.product(KEYS, METRICS):
        page.select_option("[name=against]", key)
        page.select_option("[name=metric]", f"test/{metric}")
        expected = summary.set_index(KEYS)[f"{metric}_mean"].to_dict()
        assert plotted(page) == pytest.approx(expected, abs=1e-4)
        assert page_width(page) <= width


def test_points_lie_where_the_axes_say(visit):
    page = visit("sweep")
    page.select_option("[name=against]", "trainer.lr")
    for key, value in {"dataset": "mnist", "method": "nnpu", "noise.rate": "0.2"}.items():
        page.select_option(f"[name='{key}']", f"only {value}")
    place = "[e.getCTM().e, e.getCTM().f]"
    labels = dict(each(page, "#panels text", f"[e.textContent, {place}]"))
    points = each(page, ".point", place)
    ticks = [labels[rate][0] for rate in ("1e-05", "0.001", "0.1")]
    assert [x for x, _ in points] == pytest.approx(ticks)
    assert ticks[1] == pytest.approx((ticks[0] + ticks[2]) / 2)  # a log axis
    heights = {float(text): y for text, (x, y) in labels.items() if text[0] in "67"}
    (low, bottom), *_, (high, top) = sorted(heights.items())
    read_off = [low + (high - low) * (y - bottom) / (top - bottom) for _, y in points]
    assert read_off == pytest.approx(list(plotted(page).values()), abs=1e-3)


def test_the_plot_marks_true_labels_and_failures_and_keeps_names_as_text(visit):
    page = visit("sweep")
    assert each(page, "#legend > span", "e.textContent") == ["nnpu", f"{ODD_NAME}*"]
    assert each(page, "b", "e.textContent") == ["Contents"]
    (hollow,) = each(page, ".point[fill='#fff']", "e.textContent")
    assert hollow.endswith("n = 2\n1 failed")
    page.select_option("[name=method]", "panels")
    titles = each(page, "#panels figcaption", "e.textContent")
    assert [title.endswith("*") for title in titles] == [ODD_NAME in title for title in titles]
    page.select_option("[name=against]", "method")
    assert each(page, "#panels text", "e.textContent").count("*") == 12


def test_the_menus_and_the_plot_agree_after_back(visit, folder):
    page = visit("sweep")
    page.select_option("[name=metric]", "test/roc_auc")
    page.select_option("[name=against]", "trainer.lr")
    chosen = plotted(page)
    page.evaluate("addEventListener('unload', () => {})")  # so that Back loads the page anew
    page.goto((folder / "paper/index.html").as_uri())
    for come_back in (page.go_back, page.reload):
        come_back()
        page.wait_for_selector(".point")
        assert each(page, "#axes select", "e.value") == ["test/roc_auc", "trainer.lr"]
        assert plotted(page) == chosen


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("name", PAGES)
def test_just_the_tables_and_figures_that_hide_something_say_so(visit, name, width):
    page = visit(name, width)
    each(page, "details", "e.open = true")
    found = each(
        page,
        ".scroll:has(.more)",
        "[e.scrollWidth > e.clientWidth + 1, e.querySelector('.more').offsetHeight > 10]",
    )
    assert [says for _, says in found] == [hides for hides, _ in found]
    assert any(hides for hides, _ in found) or width > 400
