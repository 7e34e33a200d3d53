import pytest

from pu_bench.report.paper.causes import causes
from pu_bench.report.paper.readings import readings


def test_the_causes_work_out_the_papers_own_arithmetic(paper_runs):
    *_, table_4, heart, table_5 = (text for _, text in causes(readings(paper_runs)))
    assert "imply an accuracy of 95, not the printed 74" in table_4
    assert "no supervised run" in heart
    assert "88.0 at τ = 2, against their mean of 81.7" in table_5


@pytest.mark.parametrize(
    ("accuracy", "heading"),
    [
        (0.8, "Heart's printed figures exceed supervised learning"),
        (0.9, "The evidence is mixed on whether the paper prints more on Heart"),
        (1.0, "Heart's printed figures lie below our supervised runs"),
        ("failed", "These runs do not test whether the paper prints more on Heart"),
    ],
)
def test_the_heading_on_heart_follows_the_supervised_runs(runs_of, accuracy, heading):
    assert causes(readings(runs_of({"supervised": [accuracy]})))[3][0].startswith(heading)


def test_the_headings_on_noise_follow_the_runs(paper_runs):
    def headings(runs):
        return [heading for heading, _ in causes(readings(runs))[:2]]

    assert headings(paper_runs) == [
        "Contamination does not inflate the estimated prior here",
        "Past η = 1 − π, these runs still do not rank backwards",
    ]
    paper_runs["prior/used"] += paper_runs["noise.rate"] / 2
    paper_runs["test/roc_auc"] = 0.2
    assert headings(paper_runs) == [
        "Contamination inflates the estimated prior",
        "Past η = 1 − π, the labels point the wrong way",
    ]
    clean = paper_runs[paper_runs["noise.rate"] == 0]
    assert [heading.startswith("These runs do not test") for heading in headings(clean)] == [
        True
    ] * 2


def test_runs_at_the_limit_count_as_past_it(paper_runs):
    runs = paper_runs.query("dataset == 'synthetic'").replace({"noise.rate": {0.6: 0.5}})
    (_, inflated), (_, mirrored) = causes(readings(runs))[:2]
    assert "On Synthetic at η = 0.5" in mirrored
    assert "η = 0.5" not in inflated
