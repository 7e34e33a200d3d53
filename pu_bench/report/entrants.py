"""Who is compared with whom, and on what.

A *problem* is one data set, seed, labelling and noise, on which all methods get the same rows and
labels. An *entrant* is a method with its settings. A *reference* is one that sees true labels.
"""

from collections.abc import Sequence

import pandas as pd

from pu_bench.metrics import Metric
from pu_bench.report.runs import attempted, is_of_the_problem, problem_keys
from pu_bench.report.statistics import measured


def as_entrants(runs: pd.DataFrame, axes: Sequence[str]) -> pd.DataFrame:
    """The runs with each entrant's name as their `method`, as in "nnpu, trainer.lr=0.1".

    A swept key that a method ignores is left out of its name.
    """
    names = runs["method"].map(str)
    settings = [key for key in axes if key != "method" and not is_of_the_problem(key)]
    for key in (key for key in settings if runs[key].nunique() > 1):
        matters = runs.groupby("cell")[key].transform("nunique") == 1
        names = names.mask(matters, names + f", {key}=" + runs[key].map(str))
    named = runs.assign(method=names)
    return named.drop_duplicates(["cell", "method", *problem_keys(runs)])


def references(runs: pd.DataFrame) -> set[str]:
    """The entrants that see true labels."""
    return set(runs["method"][runs["sees_true_labels"]])


def contestants(runs: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    """The runs to rank by a metric. References compete only if nothing else can."""
    runs = runs[(runs["status"] != "finished") | measured(runs, metric).notna()]
    ranked = comparable(runs[~runs["method"].isin(references(runs))])
    return comparable(runs) if ranked.empty else ranked


def comparable(runs: pd.DataFrame) -> pd.DataFrame:
    """Some methods, on problems that every one of them ran.

    Where runs are missing, either problems or methods must go. The choice is between the problems
    that all methods ran and those that any one method ran; it keeps the most runs, and more than
    one method if it can. A problem on which every method failed ranks nobody.
    """
    runs = runs[attempted(runs)]
    problem = runs.groupby(problem_keys(runs)).ngroup()
    solved = problem.isin(problem[runs["status"] == "finished"])
    runs, problem = runs[solved], problem[solved]
    ran = {method: frozenset(problems) for method, problems in problem.groupby(runs["method"])}
    choices = [
        runs[problem.isin(problems) & runs["method"].isin([m for m in ran if problems <= ran[m]])]
        for problems in dict.fromkeys(
            [frozenset(problem).intersection(*ran.values()), *ran.values()]
        )
    ]
    return max(choices, key=lambda kept: (kept["method"].nunique() > 1, len(kept)))
