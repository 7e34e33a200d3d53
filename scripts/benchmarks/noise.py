"""noise_aware on fresh seeds: its accuracy, its errors in π and η, and its intervals' coverage.

python -m scripts.benchmarks.noise [name ...]. Text needs PU_BENCH_TEST_DATA.
"""

import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.datasets import make_classification

import pu_bench

FIRST_SEED = 2000  # the method was developed on seeds below this
RATES = [0.0, 0.2, 0.4, 0.6]
OUTSIDE = Path(os.environ.get("PU_BENCH_TEST_DATA", "."))
SWISSPROT = [OUTSIDE / "swissprot" / name for name in "PQN"]
# The settings that choose each data set, and its number of seeds.
DATA: dict[str, tuple[dict[str, Any], int]] = {
    "synthetic": ({"dataset": "synthetic"}, 30),
    "heart": ({"dataset": "heart"}, 30),
    "mnist": ({"dataset": "mnist"}, 3),
    "digits": ({"dataset": "digits"}, 30),
    "table": ({"dataset": "clusters"}, 30),
    "sms": ({"dataset": "sms"}, 3),
    "swissprot": ({"dataset": "svmlight", "dataset.files": [SWISSPROT]}, 3),
}


def clusters(*, seed: int) -> pu_bench.Dataset:
    """5,000 rows of 20 features, in four nearly separable clusters."""
    X, y = make_classification(
        5000, n_informative=5, class_sep=2, flip_y=0, weights=[0.7], random_state=seed
    )
    return pu_bench.Dataset(X, y == 1)


def sms() -> pu_bench.Dataset:
    labels, texts = pd.read_csv(OUTSIDE / "sms_spam.tsv", sep="\t", quoting=3).to_numpy().T
    return pu_bench.Dataset(texts, labels == "spam")


def measure(data: dict[str, Any], seeds: int, folder: Path) -> pd.DataFrame:
    """Means over the seeds, with a row for each noise rate."""
    shared = data | {"seed": range(FIRST_SEED, FIRST_SEED + seeds)}
    shared["tracking.uri"] = folder / "mlflow.db"  # whatever MLFLOW_TRACKING_URI says

    def sweep(method: object, rates: list[float]) -> pd.DataFrame:
        grid = shared | {"method": method, "noise.rate": rates}
        configs = Path(__file__).with_name("conf")
        runs = pu_bench.sweep(grid, folder, config_dir=configs, progress=False)
        if (runs["status"] == "failed").any():
            raise SystemExit("some runs failed")
        return runs.set_index(["noise.rate", "seed"])

    ours = sweep("noise_aware", RATES)
    # Near η = 1 − π the labels say nothing, and past it they say the opposite.
    ours = ours[ours.index.get_level_values("noise.rate") < 1 - ours["prior/true"] - 0.05]
    prior, wrong = ours["prior/true"], ours["noise/wrong"]
    columns = {
        "supervised": 100 * sweep("supervised", RATES[:1])["test/accuracy"],
        "nnpu": 100 * sweep("nnpu", RATES[:1])["test/accuracy"],
        "known": 100 * sweep("noise_aware_known", RATES[-1:])["test/accuracy"],
        "noise_aware": 100 * ours["test/accuracy"],
        "estimable": ours["prior/high"] - ours["prior/low"] < 1,
        "π error": (ours["prior/used"] - prior).abs(),
        "η error": (ours["noise/estimated"] - wrong).abs(),
        "π covered": prior.between(ours["prior/low"], ours["prior/high"]),
        "η covered": wrong.between(ours["noise/low"], ours["noise/high"]),
    }
    return pd.DataFrame(columns).astype(float).groupby("noise.rate").mean()


def main() -> None:
    for name in sys.argv[1:] or list(DATA)[: None if "PU_BENCH_TEST_DATA" in os.environ else -2]:
        data, seeds = DATA[name]
        with tempfile.TemporaryDirectory() as folder:
            means = measure(data, seeds, Path(folder))
        print(f"{name}, {seeds} seeds\n{means.round(3).to_string(na_rep='')}")


if __name__ == "__main__":
    main()
