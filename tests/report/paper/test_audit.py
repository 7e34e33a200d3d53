import pandas as pd
import pytest

from pu_bench.report.paper import audit
from pu_bench.report.paper.readings import readings


def test_the_audit_follows_the_runs(paper_report, paper_runs):
    assert list(pd.read_csv(paper_report / "claims.csv")) == audit.COLUMNS
    runs = paper_runs
    runs["train/risk_rises"] = runs["method"].isin(["ramp", "trunc_logistic"]) * 0.02
    moved = runs.query(
        "part == 'grid' and `noise.rate` == 0.2 and method in ['ramp', 'trunc_logistic']"
    )
    for offset, change in ((-0.05, -0.002), (0.05, 0.007)):
        more = {"part": "offset", "prior.offset": offset}
        more["test/accuracy"] = moved["test/accuracy"] + change
        runs = pd.concat([runs, moved.assign(**more)], ignore_index=True)
    verdicts = audit.audit(readings(runs)).query("dataset == 'heart'")
    assert verdicts["effect"].tolist() == pytest.approx([2, 0, 1, 1, 2, -2, -1, 0.3, 2.5])
    assert "".join(verdicts["verdict"].str[0]) == "sisssccss"


def test_a_verdict_needs_every_margin_and_more_than_one_seed():
    clear, unclear = pd.Series([1.0, 1.1, 0.9]), pd.Series([1.0, -1, 0.5])
    assert audit.decide({"a": clear})[0] == "supported"
    assert audit.decide({"a": clear, "b": unclear})[:2] == ("inconclusive", "b")
    assert audit.decide({"a": -clear, "b": unclear})[:2] == ("contradicted", "a")
    assert audit.decide({"a": clear, "b": clear[:1]})[0] == "inconclusive"
