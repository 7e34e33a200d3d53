"""Reasons, on tables whose true cause is known."""

import html
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pu_bench

ROWS = 1500


def fit(frame, y, method):
    marks = y & (np.random.default_rng(1).random(len(y)) < 0.5)
    return pu_bench.fit_table(
        frame.assign(mark=marks), "mark", method=method, log=False, progress=False
    )


@pytest.mark.parametrize("method", ["boosting", "forest"])
def test_each_row_is_given_its_own_cause(method):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(ROWS, 5)), columns=["debt", "age", "a", "b", "c"])
    frame["town"] = rng.choice(list("ABCDEFGHIJ"), ROWS)
    frame["age"] = frame["age"].mask(rng.random(ROWS) < 0.08)
    causes = {
        r"debt = \S+ \(low\)": frame["debt"] < -1.3,
        "town = C": frame["town"] == "C",
        "age is empty": frame["age"].isna(),
    }
    count = sum(causes.values())
    reasons = fit(frame, count > 0, method).candidates["pu_reasons"]
    for pattern, holds in causes.items():
        assert reasons[holds & (count == 1)].str.match(pattern).mean() > 0.95
    assert reasons[count > 0].str.contains(r"\b[abc] =").mean() < 0.1


def test_a_text_names_its_words_and_the_page_shows_them(cli):
    rng = np.random.default_rng(0)
    y, cause = rng.random(ROWS) < 0.2, rng.choice(["refund", "lawyer"], ROWS)
    filler = rng.choice([f"word{n}" for n in range(60)], (ROWS, 40))
    texts = [
        " ".join([*words, own if hit else "thanks"])
        for words, own, hit in zip(filler, cause, y, strict=True)
    ]
    frame = pd.DataFrame({"note": "x", "=ticket": [f"T{n}" for n in range(ROWS)], "=body": texts})
    marks = y & (rng.random(ROWS) < 0.5)
    frame.assign(size=rng.normal(size=ROWS), mark=marks).to_csv("a.csv", index=False)
    cli("fit a.csv --label mark --ignore note --method weighted_logistic --out m --no-log")
    top = pd.read_csv("m/candidates.csv")[:100]
    assert top["pu_reasons"].str.extract("^'=body has “(.*?)”")[0].tolist() == list(
        cause[top["pu_row"] - 1]
    )
    page, first = html.unescape(Path("m/report.html").read_text()), top["pu_row"][0] - 1
    assert f"=ticket T{first}, row {first + 1}" in page
    assert f"{texts[first][-50:]}</small>" in page

    cli("predict m a.csv --out s.csv --reasons --top 20")
    written, given = (
        pd.read_csv("s.csv"),
        pu_bench.load("m").predict(pd.read_csv("a.csv"), reasons=True),
    )
    best = given.sort_values("pu_probability", ascending=False, kind="stable")[:20]
    np.testing.assert_allclose(written["pu_probability"], best["pu_probability"])
    assert written["pu_reasons"].tolist() == ("'" + best["pu_reasons"]).tolist()
