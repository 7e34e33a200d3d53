"""Tables whose marks the world made, and whose true classes came later or by another route.

Each loader but `species` gives the true classes as `y` and the marks as `observed`. Only `diabetes` is
shipped. The others are built from the files that `bundle/marks/sources.csv` pins.
"""

import re
from functools import cache
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd

from pu_bench.checks import Bounds
from pu_bench.data.datasets import BUNDLE, Dataset
from pu_bench.data.downloads import PinnedFile
from pu_bench.data.tables import typed

# NHANES codes "refused" as 7 and "don't know" as 9, which these maps leave missing.
YES_OR_NO, ONE_TO_FIVE = {1: 1, 2: 0}, {n: n for n in range(1, 6)}
ETHNICITIES = {1: "mexican", 2: "hispanic", 3: "white", 4: "black", 5: "other"}
KEPLER_MEASURES = "period depth duration impact dor ror prad teq steff slogg srad"
SITE_MEASURES = "bcc calc ccc ddeg nutri pday precyy sfroyy slope sradyy swb tavecc topo"

Tree = Annotated[int, Bounds(ge=1, le=30)]


def diabetes() -> Dataset:
    """5,014 adults, marked if a doctor told them that they have diabetes.

    Examples
    --------
    >>> data = diabetes()
    >>> int(data.observed.sum()), int(data.y.sum())
    (804, 966)
    """
    X = pd.read_csv(BUNDLE / "marks" / "diabetes.csv.gz")
    marked, truth = X.pop("marked"), X.pop("truth")
    return Dataset(typed(X), truth, observed=marked)


def kidney(*, root: str, download: bool = True) -> Dataset:
    """9,780 adults of NHANES 2015–2018, marked if they were told that they have weak kidneys.

    The truth is a filtration rate under 60, or a ratio of albumin to creatinine of 30 or more.
    Neither measure is a feature.

    Parameters
    ----------
    root : str
        The folder whose sub-folder `kidney` holds the source files.
    download : bool, default=True
        Whether to fetch those that are not there.

    Examples
    --------
    >>> data = kidney(root="data")  # doctest: +SKIP
    """
    files = _sources("kidney", root, download)
    cycles = (
        [pd.read_csv(file, index_col="SEQN") for file in files if file.stem.endswith(cycle)]
        for cycle in ("_I", "_J")
    )
    people = pd.concat([pd.concat(parts, axis=1).sort_index() for parts in cycles])
    people = people.query("RIDAGEYR >= 20 and RIDSTATR == 2 and RIDEXPRG != 1 and KIQ022 in (1, 2)")
    people = people.dropna(subset=["LBXSCR", "URDACT"]).reset_index(drop=True)
    X = _health_features(people)
    rate = filtration_rate(people["LBXSCR"], X["age"], X["female"])
    return Dataset(typed(X), (rate < 60) | (people["URDACT"] >= 30), observed=people["KIQ022"] == 1)


def filtration_rate(creatinine: pd.Series, age: pd.Series, is_female: pd.Series) -> pd.Series:
    """The kidneys' estimated rate in mL/min/1.73 m², by CKD-EPI 2021, from creatinine in mg/dL."""
    ratio = creatinine / np.where(is_female, 0.7, 0.9)
    power = np.where(ratio > 1, -1.2, np.where(is_female, -0.241, -0.302))
    return 142 * ratio**power * 0.9938**age * np.where(is_female, 1.012, 1)


def _health_features(people: pd.DataFrame) -> pd.DataFrame:
    def pressure(prefix: str) -> pd.Series:  # a reading of 0 means that none was heard
        return (
            people[[f"{prefix}{n}" for n in range(1, 5)]].replace(0, np.nan).mean(axis=1).round(1)
        )

    features = {
        "age": people["RIDAGEYR"],
        "female": people["RIAGENDR"] == 2,
        "ethnicity": people["RIDRETH1"].map(ETHNICITIES),
        "education": people["DMDEDUC2"].map(ONE_TO_FIVE),
        "income_ratio": people["INDFMPIR"],
        "insured": people["HIQ011"].map(YES_OR_NO),
        "usual_care": people["HUQ030"].map(YES_OR_NO | {3: 1}),  # 3 is more than one place
        "self_rated_health": people["HUQ010"].map(ONE_TO_FIVE),
        "smoked": people["SMQ020"].map(YES_OR_NO),
        "family_diabetes": people["MCQ300C"].map(YES_OR_NO),
        "bmi": people["BMXBMI"],
        "waist": people["BMXWAIST"],
        "pulse": people["BPXPLS"],
        "sbp": pressure("BPXSY"),
        "dbp": pressure("BPXDI"),
        "cholesterol": people["LBXTC"],
        "hdl": people["LBDHDD"],
        "triglycerides": people["LBXSTR"],
        "uric_acid": people["LBXSUA"],
        "alt": people["LBXSATSI"],
        "urea": people["LBXSBU"],
        "albumin": people["LBXSAL"],
        "haemoglobin": people["LBXHGB"],
        "white_cells": people["LBXWBCSI"],
    }
    return pd.DataFrame(features)


def kepler(*, root: str, download: bool = True) -> Dataset:
    """3,159 signals as Kepler's catalogue had them in 2013, marked if a planet was confirmed then.

    The truth is whether one was by October 2025. Signals that were still undecided are dropped.

    Parameters
    ----------
    root : str
        The folder whose sub-folder `kepler` holds the source files.
    download : bool, default=True
        Whether to fetch those that are not there.

    Examples
    --------
    >>> data = kepler(root="data")  # doctest: +SKIP
    """
    then, now = (pd.read_csv(file, comment="#") for file in _sources("kepler", root, download))
    verdict = then["kepoi_name"].map(now.set_index("kepoi_name")["koi_disposition"])
    X = then[[f"koi_{name}" for name in KEPLER_MEASURES.split()]]
    X = X.assign(signals_on_star=then.groupby("kepid")["kepid"].transform("size"))
    decided = verdict.isin(["CONFIRMED", "FALSE POSITIVE"])
    return Dataset(
        typed(X[decided].reset_index(drop=True)),
        verdict[decided] == "CONFIRMED",
        observed=then["koi_disposition"][decided] == "CONFIRMED",
    )


def defects(*, root: str, download: bool = True) -> Dataset:
    """11,893 source files of nine projects, marked if the usual heuristic calls them defective.

    The truth is the developers' own record of the releases that each defect affected.

    Parameters
    ----------
    root : str
        The folder whose sub-folder `defects` holds the source files.
    download : bool, default=True
        Whether to fetch those that are not there.

    Examples
    --------
    >>> data = defects(root="data")  # doctest: +SKIP
    """
    table = pd.concat(map(pd.read_csv, _sources("defects", root, download)), ignore_index=True)
    X = table.drop(columns=["File", "HeuBug", "HeuBugCount", "RealBug", "RealBugCount"])
    return Dataset(typed(X), table["RealBug"], observed=table["HeuBug"])


def spam_rules(*, root: str, download: bool = True) -> Dataset:
    """5,502 text messages, marked if one of Awasthi et al.'s patterns for spam matches.

    Parameters
    ----------
    root : str
        The folder whose sub-folder `spam_rules` holds the source files.
    download : bool, default=True
        Whether to fetch those that are not there.

    Examples
    --------
    >>> data = spam_rules(root="data")  # doctest: +SKIP
    """
    rules, *parts = _sources("spam_rules", root, download)
    lines = (line.split("\t") for line in rules.read_text(encoding="latin-1").split("\n"))
    patterns = [re.compile(line[1]) for line in lines if line[0] == "spam"]
    messages = pd.concat([pd.read_csv(part, encoding="latin-1") for part in parts])
    texts = [text.lower().strip() for text in messages["v2"]]
    marked = [any(pattern.search(text) for pattern in patterns) for text in texts]
    return Dataset(texts, messages["v1"] == "spam", observed=np.array(marked))


def species(*, root: str, tree: Tree = 1, download: bool = True) -> Dataset:
    """Sites where a Swiss tree was recorded, beside 10,000 random ones; and a survey to test on.

    No one knows which of the random sites have the tree, so only ranking can be scored.

    Parameters
    ----------
    root : str
        The folder whose sub-folder `species` holds the source files.
    tree : int, default=1
        Which of the 30 species.
    download : bool, default=True
        Whether to fetch those that are not there.

    Examples
    --------
    >>> data = species(root="data", tree=6)  # doctest: +SKIP
    """
    records, background, survey, found = map(_read_r, _sources("species", root, download))
    name = f"swi{tree:02}"
    seen = records[records["spid"] == name]
    X = pd.concat([part[SITE_MEASURES.split()] for part in (seen, background, survey)])
    marked = np.arange(len(X)) < len(seen)
    in_survey = np.arange(len(X)) >= len(seen) + len(background)
    y = np.r_[marked[~in_survey], survey["siteid"].map(found.set_index("siteid")[name]) == 1]
    return Dataset(X.to_numpy(float), y, marked, test=in_survey, knows_training_classes=False)


@cache
def _read_r(file: Path) -> pd.DataFrame:
    import rdata

    return rdata.read_rds(file)


def _sources(dataset: str, root: str, download: bool) -> list[Path]:
    """A data set's source files, in the order of their list."""
    listed = pd.read_csv(BUNDLE / "marks" / "sources.csv").query("dataset == @dataset")
    folder = Path(root).expanduser() / dataset
    return [
        PinnedFile(file.name, file.url, file.sha256).find([folder], download)
        for file in listed.itertuples()
    ]
