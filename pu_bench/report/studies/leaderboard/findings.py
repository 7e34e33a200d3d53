"""The leaderboard's sentences, each computed from its runs."""

import math

import pandas as pd

from pu_bench.metrics import ALWAYS
from pu_bench.report import ranks
from pu_bench.report.entrants import references
from pu_bench.report.runs import attempted, problem_keys, where
from pu_bench.report.significance import ALPHA, datasets_needed
from pu_bench.report.studies.leaderboard.board import Board, Standing
from pu_bench.report.studies.leaderboard.yardsticks import between_floor_and_ceiling
from pu_bench.report.wording import (
    counted,
    decimals,
    in_words,
    learnt_backwards,
    listed,
    p_text,
    paragraph,
)

FEWEST_TO_CALL_TWINS = 10  # problems
ENDINGS = {1: "st", 2: "nd", 3: "rd"}


def findings(board: Board) -> list[str]:
    """The newcomers' places first, then the leaders, the tests and what has no rank."""
    sentences = [" ".join(_place(board, name) for name in board.newcomers)]
    if board.standings:
        sentences += [
            _leaders(board),
            *_unranked(board),
            _other_leaders(board),
            _against_the_best(board.main),
            between_floor_and_ceiling(board),
            _twins(board),
            _all_negative(board),
        ]
    elif (board.past["status"] == "finished").any():
        sentences.append("No run has finished short of η = 1 − π, so no method has a rank.")
    else:
        sentences.append("No run has finished, so no method has a rank.")
    return [*sentences, _past(board)]


def about_tests(standing: Standing) -> str:
    """What Friedman's test and the family of all pairs found."""
    overall, pairs = "", standing.pairs
    if not math.isnan(standing.friedman):
        p = f"p = {p_text(standing.friedman)}".replace("= <", "< ")
        verdict = "finds that" if standing.friedman <= ALPHA else "does not show that"
        overall = (
            f"Friedman's test {verdict} the entrants differ in {in_words(standing.metric)} ({p})."
        )
    if not standing.can_test_all:
        return paragraph(overall, _too_few(standing, len(pairs), "between pairs"))
    return paragraph(
        overall,
        f"Of {counted(len(pairs), 'pair')}, the difference is significant in "
        f"{(pairs['better'] != '').sum()}. A family of this size needs a lead on at least "
        f"{datasets_needed(len(pairs))} data sets before any test can reject, and there are "
        f"{standing.datasets}.",
    )


def _too_few(standing: Standing, tests: int, which: str) -> str:
    return (
        f"With {counted(standing.datasets, 'data set')}, there are too few for any test {which} to "
        f"find a difference: it takes {datasets_needed(tests)} for {counted(tests, 'comparison')}."
    )


def _place(board: Board, name: str) -> str:
    if name not in set(board.ranked["method"]):
        return f"{name} was trained here and has no place, since {_why_unplaced(board, name)}."
    standing = board.main
    row = standing.ranks.loc[name]
    interval = (
        "" if pd.isna(row["low"]) else f" (95% interval {row['low']:.1f} to {row['high']:.1f})"
    )
    others = " and ".join(
        f"{_position(other, name)} by {in_words(other.metric)}" for other in board.others
    )
    return (
        f"{name} is {_position(standing, name)} of {len(standing.ranks)} by {in_words(standing.metric)}, "
        f"with a mean rank of {row['rank']:.1f}{interval}{others and '; it is '}{others}. "
        f"{_differences(standing, name)}"
    ).strip()


def _position(standing: Standing, name: str) -> str:
    """As in "2nd" and "joint 12th"."""
    places = standing.ranks["place"]
    n = int(places[name])
    place = f"{n}{'th' if 10 < n % 100 < 14 else ENDINGS.get(n % 10, 'th')}"
    return f"joint {place}" if (places == places[name]).sum() > 1 else place


def _why_unplaced(board: Board, name: str) -> str:
    if name in references(board.runs):
        return "it sees true labels"
    if board.ranked.empty:
        return "no method has one"
    own = where(board.compared, {"method": name})
    problems = len(board.ranked.drop_duplicates(problem_keys(board.runs)))
    return f"it has runs on {attempted(own).sum()} of the {problems} ranked problems"


def _differences(standing: Standing, name: str) -> str:
    tests = len(standing.ranks) - 1
    if not standing.can_test_one:
        return _too_few(standing, tests, "against it") if tests else ""
    better = standing.against(name)["better"]
    sides = {"worse": better.index[better == better.index], "better": better.index[better == name]}
    found = [
        f"significantly {side} than {len(names)} ({listed(names)})"
        for side, names in sides.items()
        if len(names)
    ]
    return (
        f"Tested against {counted(tests, 'other')} by {in_words(standing.metric)}, it is "
        f"{' and '.join(found) or 'significantly different from none'}."
    )


def _leaders(board: Board) -> str:
    standing = board.main
    if len(standing.ranks) == 1:
        return f"{standing.best} has no rival on its problems, so its rank says nothing."
    finished = where(board.ranked, {"status": "finished"})["method"]
    best = standing.ranks["rank"][standing.ranks.index.isin(finished)].nsmallest(3, keep="all")
    leaders = listed(f"{name} ({rank:.1f})" for name, rank in best.items())
    labels = "with" if references(board.ranked) else "without"
    return (
        f"Of {len(standing.ranks)} entrants ranked by {in_words(standing.metric)} on "
        f"{counted(standing.datasets, 'data set')}, {labels} true labels, the best mean ranks are "
        f"those of {leaders}."
    )


def _other_leaders(board: Board) -> str:
    return " ".join(
        f"By {in_words(standing.metric)}, the best mean rank is that of "
        f"{listed(standing.ranks.index[standing.ranks['place'] == 1])} "
        f"({standing.ranks['rank'].min():.1f})."
        for standing in board.others
        if len(standing.ranks) > 1
    )


def _against_the_best(standing: Standing) -> str:
    tests = len(standing.ranks) - 1
    if not standing.can_test_one:
        return _too_few(standing, tests, "against the best") if tests else ""
    better = standing.against(standing.best)["better"]
    close = better.index[better != standing.best]
    return (
        f"In {in_words(standing.metric)}, {standing.best} is significantly better than "
        f"{tests - len(close)} of {counted(tests, 'other')}."
    ) + (f" The tests do not put it above {listed(close)}." if len(close) else "")


def _twins(board: Board) -> str:
    """The entrants that are one model, as far as the ranks' metric can tell."""
    scores = ranks.scores(board.ranked, board.main.metric).dropna(axis=1)
    if len(scores) < FEWEST_TO_CALL_TWINS:
        return ""
    return " ".join(
        f"These have the same {in_words(board.main.metric).removeprefix('the ')} on every problem, "
        f"so are one piece of evidence: {listed(names)}."
        for names in scores.T.groupby(list(scores.T.to_numpy().T)).groups.values()
        if len(names) > 1
    )


def _all_negative(board: Board) -> str:
    metric = board.main.metric
    floor = ranks.by_dataset(ranks.all_negative(board.ranked, metric)).mean(skipna=False)
    means = ranks.by_dataset(ranks.scores(board.ranked, metric)).mean(skipna=False).dropna()
    if pd.isna(floor) or means.empty:
        return ""
    beaten = (metric.sign * (means.round(6) - round(floor, 6)) > 0).sum()
    best = means.max() if metric.higher_is_better else means.min()
    floor, best = (
        f"{value:.1f}%" if metric.is_share else f"{value:.{decimals(means, metric)}f}"
        for value in (floor, best)
    )
    return (
        f"Calling every row negative has a mean {in_words(metric).removeprefix('the ')} of {floor}, "
        f"which is beaten by {beaten} of the {len(means)} ranked with no failed run. "
        f"The {'highest' if metric.higher_is_better else 'lowest'} mean is {best}."
    )


def _unranked(board: Board) -> list[str]:
    """What the ranks leave out: problems, methods that lack some runs, and those that lack all."""
    sentences, runs = [], board.within
    used, asked = (
        len(table.drop_duplicates(problem_keys(board.runs))) for table in (board.ranked, runs)
    )
    if used < asked:
        sentences.append(
            f"The ranks rest on {used} of the {asked} problems (data set, labels and seed), "
            "since the others lack runs."
        )
    tried = set(board.runs["method"][attempted(board.runs)])
    if partial := sorted(tried - set(board.ranked["method"]) - references(runs)):
        metric = board.asked.rank_by
        lacking = "runs" if metric.name in ALWAYS else f"runs with {metric.name}"
        sentences.append(f"No rank, for want of {lacking} on those problems: {listed(partial)}.")
    if never := set(runs["method"]) - tried:
        sentences.append(f"No rank, and no run to report: {counted(len(never), 'method')}.")
    return sentences


def _past(board: Board) -> str:
    past = board.past
    if past.empty:
        return ""
    cells = past.drop_duplicates(["dataset", "noise.rate"])
    names = [f"{d} at η = {r}" for d, r in zip(cells["dataset"], cells["noise.rate"], strict=True)]
    return paragraph(
        "Not ranked, since the share of wrong labels η has reached the share of negatives 1 − π: "
        f"{listed(names)}.",
        learnt_backwards(past[~past["sees_true_labels"]], "There, {} without true labels."),
    )
