"""How often `random_labeling_test` rejects at the 5% level, on the twelve tables with the true prior.

Each table gives 2,000 rows under five seeds, with half of its positives labelled.
"""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from pu_bench import random_labeling_test
from pu_bench.data import labelings
from pu_bench.data.datasets import BUNDLE
from pu_bench.data.preprocessing import Preprocessor
from pu_bench.data.samples import Labeling
from pu_bench.data.tables import bundled

SEEDS, ROWS = range(1000, 1005), 2000


def rejects(name: str, seed: int) -> dict[str, bool]:
    data, rng = bundled(name=name), np.random.default_rng(seed)
    rows = rng.permutation(len(data.y))[:ROWS]
    raw, y = getattr(data.X, "iloc", data.X)[rows], data.y[rows]
    X, even, count = Preprocessor.of(raw, "auto").transform(raw), np.ones(ROWS), y.sum() // 2

    def labels(chances: np.ndarray, noise_rate: float = 0.0) -> np.ndarray:
        wrong = round(noise_rate * count)
        s = Labeling(count=count - wrong).draw(y, chances, rng)
        return s | Labeling(count=wrong).draw(~y, even, rng) if wrong else s

    cases = {f"random, η = {rate}": labels(even, rate) for rate in (0, 0.1, 0.2)}
    cases["obvious"] = labels(labelings.obvious(X, y, bias=2))
    cases["hard"] = labels(labelings.hard(X, y))
    cases["feature"] = labels(labelings.feature(X, y))
    return {case: random_labeling_test(X, s, y.mean()).p_value <= 0.05 for case, s in cases.items()}


if __name__ == "__main__":
    names = sorted(path.name.removesuffix(".csv.gz") for path in BUNDLE.glob("*.csv.gz"))
    found = Parallel(-1)(delayed(rejects)(name, seed) for name in names for seed in SEEDS)
    shares = 100 * pd.DataFrame(found, np.repeat(names, len(SEEDS))).groupby(level=0).mean()
    print(pd.concat([shares, shares.mean().to_frame("all").T]).round().to_string())
