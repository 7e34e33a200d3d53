"""How the board's runs were made, as far as their columns say."""

import pandas as pd

from pu_bench.report.runs import column, where
from pu_bench.report.studies.leaderboard.board import tunings
from pu_bench.report.wording import counted, listed, paragraph

NOISES = {
    "contaminate": "a share η of the labels fall on negatives, which are drawn uniformly",
    "hide": "a share η of the labelled positives lose their label, and no label is wrong",
    "instance": "a share η of the labels fall on negatives, most of all near the class boundary",
    "subgroup": "a share η of the labels fall on negatives from one neighbourhood",
    "observed": "the labels are the data set's own, with their real mistakes",
    "matched": "as many labels are wrong as people got wrong, but they are drawn uniformly",
}
PRIORS = {
    "bbe": ", which is best-bin estimation and assumes that no label is wrong",
    "corrected": ", which allows for wrong labels",
    "known": ", which is the true share",
}
TUNED = {
    "none": "Every method keeps its defaults.",
    "labels": (
        "Each method that has settings to search is tuned on held-out observed labels, never on true "
        "ones. The criterion takes π and η from the estimator corrected."
    ),
    "oracle": "Each method's settings are tuned on true labels, which no user has.",
}
OURS = ("noise_stack", "noise_aware", "noise_corrected")


def size(runs: pd.DataFrame) -> str:
    """As in "17 data sets and 3 seeds"."""
    datasets, seeds = runs["dataset"].nunique(), runs["seed"].nunique()
    return f"{counted(datasets, 'data set')} and {counted(seeds, 'seed')}"


def protocol(runs: pd.DataFrame) -> str:
    """A paragraph on the entrants' runs, of which there must be some."""
    caps = pd.to_numeric(column(runs, "split.train_rows"), errors="coerce")
    noises = runs["noise"].unique()
    return paragraph(
        f"The ranks rest on {size(runs)}.",
        f"A run trains on at most {caps.max():,.0f} rows." if caps.notna().all() else "",
        _labelings(runs),
        *(f"With noise={n}, {NOISES.get(n, 'the labels are changed')}." for n in noises),
        _priors(where(runs, {"part": "grid"})),
        TUNED.get(tunings(runs).iloc[0], ""),
        _trials(runs),
        _criteria(runs),
        _ours(runs),
    )


def _labelings(runs: pd.DataFrame) -> str:
    names = column(runs, "labeling").dropna().unique().tolist()
    return (
        f"The labels fall on positives by labeling={listed(names)}."
        if set(names) - {"random"}
        else ""
    )


def _criteria(runs: pd.DataFrame) -> str:
    """By what tuning chose. Imported rivals may have been tuned by another than the ranks' metric."""
    tuned = runs[column(runs, "tuning/trials").notna()]
    criteria = column(tuned, "criterion").astype("str").fillna("")
    criteria = criteria.replace("", "the mean of accuracy and ROC-AUC")
    methods = tuned["method"].groupby(criteria).unique()
    if len(methods) < 2:
        return "".join(f"Tuning chose by its estimate of {name}." for name in methods.index)
    return " ".join(f"Tuning chose by {name} for {listed(own)}." for name, own in methods.items())


def _priors(runs: pd.DataFrame) -> str:
    """Where π comes from. Overrides reach only the methods trained here, so a few may differ."""
    if runs.empty:
        return ""
    usual, *others = runs["prior"].value_counts().index
    exceptions = "".join(
        f" It is prior={prior} for {listed(where(runs, {'prior': prior})['method'].unique())}."
        for prior in others
    )
    return (
        "Unless its name gives another source, an entrant that needs π gets it from "
        f"prior={usual}{PRIORS.get(usual, '')}.{exceptions}"
    )


def _trials(runs: pd.DataFrame) -> str:
    trials = column(runs, "tuning/trials").max()
    if pd.isna(trials):
        return ""
    chosen = column(runs[column(runs, "is_network").eq(True)], "tuned").dropna().astype(str)
    epochs = chosen.str.extract(r"(?:^| )epochs=(\d+)", expand=False).astype(float).max()
    longest = f", and chose at most {epochs:.0f} epochs for a network" if pd.notna(epochs) else ""
    return f"Tuning gave a method at most {counted(int(trials), 'trial')}{longest}."


def _ours(runs: pd.DataFrame) -> str:
    names = [name for name in OURS if name in set(runs["method"])]
    if not names:
        return ""
    suited = set(runs["noise"]) <= {"contaminate", "matched"}
    is_biased = set(column(runs, "labeling").dropna()) - {"random"}
    return (
        f"This project's own methods (here {listed(names)}) assume uniform noise, "
        f"which is {'' if suited else 'not '}the kind in these runs."
    ) + (" They also assume random labels, which these are not." if is_biased else "")
