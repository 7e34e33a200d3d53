"""`pu-bench fit` on two real files, and on a wide table and one of many texts beside the first.

The real files are in the folder that PU_BENCH_TEST_DATA names. Half of the positives are marked.
"""

import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from scripts.benchmarks.commands import timed


def tables(outside: Path) -> Iterator[tuple[str, pd.DataFrame, np.ndarray]]:
    """Each one's name, columns and true classes."""
    bank, rng = pd.read_csv(outside / "bank.csv", sep=";"), np.random.default_rng(0)
    yield "bank", bank.drop(columns="y"), (bank["y"] == "yes").to_numpy()
    y = np.arange(200) % 5 < 2
    wide = rng.normal(size=(200, 3000)) + np.outer(y, 1.5 * (np.arange(3000) < 60))
    yield "200 rows of 3,000 numbers", pd.DataFrame(wide.round(3)).add_prefix("gene"), y
    sms = pd.read_csv(outside / "sms_spam.tsv", sep="\t", quoting=3)
    labels, texts = sms.to_numpy().T
    spam, y = np.asarray(labels == "spam"), rng.random(2000) < 0.3
    answers = {f"answer{n}": rng.choice(texts, 2000) for n in range(30)}
    for name in list(answers)[:3]:  # these three tell the class
        answers[name] = np.where(y, rng.choice(texts[spam], 2000), answers[name])
    yield "2,000 rows of 30 texts", pd.DataFrame(answers), y
    yield "sms", sms.iloc[:, 1:], spam


def main() -> None:
    if "PU_BENCH_TEST_DATA" not in os.environ:
        raise SystemExit("PU_BENCH_TEST_DATA should name the folder of bank.csv and sms_spam.tsv")
    bank: dict[str, float] = {}
    for name, frame, y in tables(Path(os.environ["PU_BENCH_TEST_DATA"])):
        s = y & (np.random.default_rng(0).random(len(y)) < 0.5)
        with tempfile.TemporaryDirectory() as folder:
            frame.assign(mark=s.astype(int)).to_csv(Path(folder, "a.csv"), index=False)
            used = timed(Path(folder), "pu_bench", "fit a.csv --label mark --out model")
            found = json.loads(Path(folder, "model", "summary.json").read_text())
            scores = pd.read_csv(Path(folder, "model", "scores.csv"))["pu_probability"]
        bank = bank or used
        print(
            f"{name}: {used['ended']:.0f} s and {used['cpu']:.0f} CPU s, which are "
            f"{used['ended'] / bank['ended']:.1f} and {used['cpu'] / bank['cpu']:.1f} times bank's; "
            f"{found['method']}; AUC {found['pu_auc']:.3f} of the marks, and "
            f"{roc_auc_score(y[~s], scores[~s]):.3f} of the truth among unmarked rows; "
            f"at most {found['hidden_positives_at_most']} hidden against a "
            f"true {(y & ~s).sum()}; trust {found.get('trust')}; "
            f"warnings {[warning['kind'] for warning in found.get('warnings', [])]}"
        )


if __name__ == "__main__":
    main()
