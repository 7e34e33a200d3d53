import re
from pathlib import Path

import pandas as pd
import pytest

from tests.report.shipped import STUDIES, write_study


@pytest.mark.draws
def test_each_experiment_keeps_its_part_of_the_page(cli, store):
    narrow = "dataset=heart seed=0 noise.rate=0.2"
    assert cli("run experiment=priors prior=bbe,tice", narrow).code == 0
    errors = [abs(r.metrics["prior/used"] - r.metrics["prior/true"]) for r in store.runs()]
    table = pd.read_csv("outputs/report/priors.csv")
    assert sorted(table["prior/error_mean"] / 100) == pytest.approx(sorted(errors), abs=1e-5)

    assert cli("run experiment=survey method=two_step,supervised", narrow).code == 0
    assert len(pd.read_csv("outputs/report/survey_pairs.csv")) == 16
    assert Path("outputs/report/survey.md").read_text().count("*") == 2  # caption and supervised
    page = Path("outputs/report/index.html").read_text()
    assert page.count("<section") == page.count("data:image/png") == 2

    Path("outputs/report").rename("old")
    assert cli("report experiment=priors prior=bbe,tice", narrow).code == 0
    assert pd.read_csv("outputs/report/priors.csv").equals(table)


def test_a_study_never_averages_over_a_further_axis(cli):
    reply = cli("run experiment=priors dataset=heart seed=0 prior=bbe method=upu,ramp")
    assert (reply.code, "one value of method" in reply.err) == (2, True)


@pytest.mark.parametrize("name", STUDIES)
def test_outdated_runs_are_left_out_and_their_data_is_named(name, runs_of, tmp_path):
    runs = runs_of({"nnpu": ["outdated", 0.8]}).assign(dataset="table", **{"dataset.file": "h.csv"})
    sentence = "1 run on an older content of the data set table (h.csv)"
    assert sentence in write_study(name, runs, [], tmp_path)[-1]
    assert sentence in (tmp_path / "index.html").read_text()


@pytest.mark.parametrize("name", STUDIES)
def test_with_no_result_a_study_concludes_nothing(name, runs_of, tmp_path):
    found = write_study(name, runs_of({"nnpu": ["missing", "failed"]}), [], tmp_path)
    assert re.match("(At η = 0.0, no|No|These runs do not) ", found[0])
    assert found[-1] == "Of 2 runs, 1 failed and 1 never ran; those are in no mean."


@pytest.mark.parametrize("name", STUDIES)
def test_the_page_links_every_file_and_no_other(name, runs_of, tmp_path):
    write_study(name, runs_of({"nnpu": [0.7, 0.8], "upu": [0.6, 0.8]}), [], tmp_path)
    pages = "".join(page.read_text() for page in tmp_path.glob("*.html"))
    linked = re.findall(r'<a href="([^#"]+)"', pages)
    files = {
        path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*") if path.is_file()
    }
    assert {*linked, "index.html", f".sections/{name}.html", f".sections/{name}.files"} == files


def test_the_survey_names_the_methods_that_it_cannot_compare(runs_of, tmp_path):
    found = write_study("survey", runs_of({"a": [0.7, 0.7], "b": [0.9, "missing"]}), [], tmp_path)
    assert "those of a (70.0);" in found[0]
    assert found[0].endswith("for want of finished runs: b.")
