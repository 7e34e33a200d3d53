import re

import pandas as pd

from tests.report.shipped import write_study


def test_the_page_is_one_file_that_discloses_and_escapes(paper_report):
    page = (paper_report / "index.html").read_text()
    assert page.count('src="data:image/png') == 5
    assert not re.search(r'src="(?!data:)|href="[^"]*//|<script', page)
    assert page.count("<table") == page.count(">LaTeX</a>")
    assert "mixed code versions (of losses)" in page
    assert "1 one-class" in page
    assert "36 ranking backwards" in page
    assert pd.read_csv(paper_report / "runs.csv")["error"][0].startswith("'=1+1")
    assert len(list(paper_report.glob("figure[2-6].pdf"))) == 5


def test_the_verdict_comes_first_then_tables_figures_and_the_audit(paper_report):
    page = (paper_report / "index.html").read_text()
    parts = ["Its numbers do not|that we checked do not", "<nav", r"Table 2\.", r"Table 5\. trunc"]
    parts += [r"Figure 2\.", r"Figure 6\.", 'id="claims"', r"Table 1\. The data"]
    places = [re.search(part, page).start() for part in parts]
    assert places == sorted(places)


def test_the_page_says_what_was_not_run(paper_runs, tmp_path):
    runs = paper_runs.query("dataset == 'heart' and part == 'grid' and method == 'nnpu_rectified'")
    found = write_study("paper", runs, [], tmp_path)
    page = (tmp_path / "index.html").read_text()
    assert "Table 2. Synthetic: not run." in page
    assert "Why the figures may differ" in page
    assert found[-1].endswith("9 lack the two seeds that a test needs.")
