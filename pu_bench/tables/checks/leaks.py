"""Columns that record the marking, and not what makes a row positive."""

import numpy as np

from pu_bench.arrays import Mask
from pu_bench.columns.messages import Caution, listed, setting
from pu_bench.tables.checks.evidence import Evidence
from pu_bench.tables.checks.other_columns import OtherColumns, finds
from pu_bench.tables.checks.states import State, shared_states

FEWEST_MARKS = 20
MARKS_PER_STRAY = 50  # marks in a state for each unmarked row in it, if it belongs to marks alone
MOST_SHARED = 0.85  # of the unmarked rows; a flag that more of them have changes little
MOST_ERROR, SLIGHT = 0.25, 0.1  # in hidden positives for each mark
CROWDED = 0.75  # the marked share of the rows that score highest


def leaks(evidence: Evidence) -> list[Caution]:
    if evidence.leaking and evidence.values.shape[1] == 1:  # there is nothing else to learn from
        text = (
            f"The column {evidence.leaking[0]!r} tells the marks from nearly all other rows, as it "
            "would if a rule on it had made them. The candidates are then the rows nearest to that "
            "rule, and only answers can show how many are positive."
        )
        return [Caution("marked_by_rule", text)]
    texts = [
        f"The column {name!r} alone gives the label away. If it was filled in because of the mark, "
        f"fit again with {setting('ignore')} on it. If a rule on it made the marks, keep it, and "
        "answer some rows to test the ranking."
        for name in evidence.leaking
    ]
    if evidence.s[evidence.sample].sum() >= FEWEST_MARKS:
        texts += [*_kept_for_marks(evidence), *_true_of_every_mark(evidence)]
    return [Caution("leak", text) for text in texts]


def _states(evidence: Evidence, among: Mask) -> list[State]:
    """On the sample, and without the columns that have their warning already."""
    values = evidence.sampled
    states = shared_states(values, among[evidence.sample])
    return [state for state in states if values.columns[state.column] not in evidence.leaking]


def _kept_for_marks(evidence: Evidence) -> list[str]:
    """Whatever is true of some marks should be true of some hidden positives too."""
    s = evidence.s[evidence.sample]
    found = [
        state
        for state in _states(evidence, ~evidence.s)
        if (~state.holds[s]).sum()
        >= max(FEWEST_MARKS, MARKS_PER_STRAY * int((~state.holds[~s]).sum()))
    ]
    if not found:
        return []
    first = found[0]
    return [
        f"{_named(evidence, found)} set some marks apart from all other rows: "
        f"{evidence.values.columns[first.column]!r} is {first.words} for "
        f"{first.holds[~s].mean():.0%} of the unmarked rows, but for {first.holds[s].mean():.0%} of "
        f"the marks. If that is a result of being marked, {_advice(found)}."
    ]


def _true_of_every_mark(evidence: Evidence) -> list[str]:
    s = evidence.s[evidence.sample]
    suspects = [st for st in _states(evidence, evidence.s) if st.holds[~s].mean() <= MOST_SHARED]
    if not suspects or not evidence.has_signal:
        return []
    others = OtherColumns.without(evidence, [state.column for state in suspects])
    scores = others.scores(s)
    if finds(s, scores):
        alike = [scores >= np.quantile(scores[s], 0.25)] * len(suspects)
    else:  # only the suspects tell of the marks, so each is judged by the rest
        held = np.sum([state.holds for state in suspects], axis=0)
        alike = [held - state.holds == len(suspects) - 1 for state in suspects]
    found = [
        st for st, like in zip(suspects, alike, strict=True) if _is_unrelated(st.holds, like, s)
    ]
    rows, marked = evidence.top
    if marked < CROWDED * rows:
        # A real cause that is tied to other columns can seem unrelated by coincidence. Unless it
        # leaves few positives to find, it is given the benefit of the doubt.
        unmarked = others.among(~s)
        found = [st for st in found if not finds(st.holds[~s], unmarked.scores(st.holds[~s]))]
    if not found:
        return []
    first = found[0]
    return [
        f"{_named(evidence, found)} may record how rows were picked or marked: "
        f"{evidence.values.columns[first.column]!r} is {first.words} for {first.holds[s].mean():.0%} "
        f"of the marks and for {first.holds[~s].mean():.0%} of the other rows, whether or not those "
        f"look positive. If so, {_advice(found)}."
    ]


def _is_unrelated(holds: Mask, alike: Mask, s: Mask) -> bool:
    """Whether the unmarked rows that are `alike` the marks are surely in the state no more, or less.

    Among unmarked rows, the share in a state that all marks have is q + (1 − q)·k·(odds of a mark).
    If all positives have it, k is the number of hidden positives for each mark. If it is one of
    several unrelated conditions for being positive, k is −1. If it follows the mark itself, k is 0.
    """
    near, far = alike & ~s, ~alike & ~s
    if not (near.any() and far.any()):
        return False
    share = np.clip(holds[~s].mean(), 1 / near.sum(), 1)
    scale = (1 - share) * (s[alike].sum() / near.sum() - s[~alike].sum() / far.sum())
    error = np.sqrt(share * (1 - share) * (1 / near.sum() + 1 / far.sum()))
    gap = abs(holds[near].mean() - holds[far].mean())
    is_sure = error < MOST_ERROR * scale and gap + 2 * error < 0.8 * scale
    return bool(is_sure and gap <= max(3.5 * error, SLIGHT * scale))


def _named(evidence: Evidence, states: list[State]) -> str:
    names = [evidence.values.columns[state.column] for state in states]
    return f"The column{'s' * (len(names) > 1)} {listed(names)}"


def _advice(states: list[State]) -> str:
    return f"fit again with {setting('ignore')} on {'each' if len(states) > 1 else 'it'}"
