import pandas as pd

from pu_bench.report.paper.audit import audit
from pu_bench.report.paper.findings import verdict
from pu_bench.report.paper.readings import published, readings


def answers(runs):
    every = readings(runs)
    return dict(verdict(every, audit(every))[1].points)


def test_the_verdict_follows_the_runs(paper_runs):
    better = answers(paper_runs)[
        "With noisy marks, its methods do better, but by less than it reports"
    ]
    assert better.startswith("On average their accuracy is 3.0 points higher.")
    flipped = paper_runs.assign(**{"test/accuracy": 1 - paper_runs["test/accuracy"]})
    assert list(answers(flipped))[:2] == [
        "Its numbers do not reproduce",
        "With noisy marks, its methods do worse than the standard ones",
    ]
    printed = paper_runs.merge(published("tables_2_4"))
    printed["test/accuracy"] = printed["accuracy"] / 100
    assert "within 2 points for 48 of them." in answers(printed)["Its numbers reproduce"]
    assert "The numbers that we checked reproduce" in answers(printed.query("dataset == 'heart'"))


def test_a_second_reading_that_disagrees_is_named(paper_runs):
    flipped = paper_runs.assign(noise="hide", **{"test/accuracy": 1 - paper_runs["test/accuracy"]})
    found = answers(pd.concat([paper_runs, flipped], ignore_index=True))
    evidence = found["That depends on how we read the paper"]
    assert "clearly ahead in 1 and clearly behind in 1" in evidence


def test_the_heading_on_claims_needs_a_majority(paper_runs):
    def heading(*kinds):
        verdicts = pd.DataFrame({"verdict": kinds, "seeds": 3})
        return verdict(readings(paper_runs), verdicts)[1].points[-1][0]

    assert heading("supported", "contradicted", "contradicted") == "In most tests, its claims fail"
    assert heading("supported", "contradicted") == "Tests of its claims give mixed results"


def test_one_seed_decides_nothing(paper_runs):
    headings = list(answers(paper_runs.query("seed == 0")))
    assert headings[1:] == ["One seed cannot say which methods do better"]
