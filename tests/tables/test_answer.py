"""What a reader is told of a good fit, of a weak one, and of one that fails a check."""

import html
import re
from types import SimpleNamespace as Stub

import numpy as np
import pandas as pd
import pytest

from pu_bench import fit_table
from pu_bench.columns.messages import Caution
from pu_bench.correction.shares import IntervalEstimate
from pu_bench.tables.answer import Answer

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def fit(gap, frequency=0.5, **columns):
    rng = np.random.default_rng(0)
    y = rng.random(2000) < 0.3
    frame = pd.DataFrame(rng.normal(size=(2000, 2)) + gap * y[:, None], columns=["a", "b"])
    frame["mark"] = y & (rng.random(2000) < frequency)
    frame = frame.assign(**columns)
    return fit_table(frame, "mark", method="weighted_logistic", log=False, progress=False)


def page_of(found, folder):
    found.save(folder)
    body = (folder / "report.html").read_text("utf-8").partition("<body>")[2]
    return body, html.unescape(re.sub("<[^>]*>", "", body))


def test_the_verdict_follows_the_model():
    good, weak = fit(3), fit(0.45)
    assert (good.summary["trust"], good.summary["warnings"]) == ("good", [])
    assert weak.summary["trust"] != "good"
    assert ("is strong" in repr(good), "is strong" in repr(weak)) == (True, False)


def test_the_page_opens_with_the_answer_and_links_the_lists(tmp_path):
    found = fit(3)
    body, text = page_of(found, tmp_path)
    assert [line for line in text.splitlines() if line][1] == "".join(found.findings)
    assert [len(re.findall(r"\(likely \S+ to \S+\)", line)) for line in found.findings] == [1] * 3
    links = set(re.findall('href="(.*?)"', body))
    assert links == {path.name for path in tmp_path.iterdir()} - {
        "report.html",
        "model.json",
        "model.zip",
    }
    assert not re.search(r"[πη]|\b(AUC|prior|precision|recall|held.out|interval|at most)\b", text)


def test_an_estimate_that_fails_its_check_is_withheld(tmp_path):
    found = fit(3, invoice=lambda frame: np.where(frame["mark"], "sent", "none yet"))
    summary = found.summary
    assert [warning["kind"] for warning in summary["warnings"]] == ["leak"]
    assert (summary["prior"], summary["hidden_positives"], summary["trust"]) == (None, None, "poor")
    assert (summary["signal"], len(found.candidates) > 0) == (True, True)
    _, text = page_of(found, tmp_path)
    assert "Chance it is" not in text
    assert (
        text.index("cannot be estimated") < text.index(found.cautions[0]) < text.index("A positive")
    )


def test_an_estimate_at_its_edge_sets_no_upper_limit():
    found = fit(2.6, frequency=0.97)
    assert found.summary["hidden_positives_interval"][1] == 2000 - found.summary["labelled"]
    assert "any number of positives of other kinds" in found.findings[0]
    assert found.summary["trust"] == "limited"


def reasons(of_marks=(), of_reading=()):
    """The verdict on a strong ranking and a firm count."""
    rates = Stub(prior_interval=(0.28, 0.32), noise_rate_interval=(0, 0.1))
    analysis = Stub(
        model=Stub(has_signal=True),
        estimates=Stub(
            counts=Stub(hidden=IntervalEstimate(200, 180, 220), rates=rates), overlaps=False
        ),
        best=Stub(auc=0.9),
        choices=Stub(checked=None),
        cautions=of_marks,
    )
    read = Stub(labelled=np.arange(1000) < 100, negative=np.zeros(1000, bool))
    return " ".join(Answer(read, analysis, [*of_marks, *of_reading], np.zeros(0)).verdict.reasons)


def test_no_range_is_called_narrow_beside_a_warning():
    sound, few = reasons(), reasons(of_marks=[Caution("few_marks", "")])
    misread = reasons(of_reading=[Caution("missing_code", "")])
    assert ["narrow" in text for text in (sound, few, misread)] == [True, False, False]
    assert ["do not allow for" in text for text in (sound, few, misread)] == [False, False, True]
