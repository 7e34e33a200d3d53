"""The linear methods on 100,000 × 50,000 sparse rows, and on a tenth as many rows.

python -m scripts.benchmarks.sparse
"""

import resource
import sys
import time
import warnings
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics import f1_score
from sklearn.preprocessing import normalize

from pu_bench.errors import FallbackWarning
from pu_bench.methods.registry import make_estimator

WORDS, WORDS_A_ROW = 50_000, 60
METHODS: list[tuple[str, dict[str, Any]]] = [
    *[(name, {}) for name in ("weighted_logistic", "elkan_noto", "elkan_noto_weighted")],
    ("biased_svm", {}),
    ("two_step", {"step1": "rocchio", "step2": "svm"}),
    ("two_step", {"step1": "naive_bayes", "step2": "svm_iterative"}),
    ("two_step", {"step1": "spy", "step2": "em"}),
    ("two_step", {"step1": "one_dnf", "step2": "svm_select"}),
    ("nnpu", {"model": "linear"}),
]


def corpus(rows: int, rng: np.random.Generator) -> tuple[Any, np.ndarray]:
    """Unit-length bags of words. A quarter of a row's words come from its class's 1,000."""
    y = rng.random(rows) < 0.4
    words = rng.integers(WORDS, size=(rows, WORDS_A_ROW))
    words[:, ::4] = words[:, ::4] % 1000 + 1000 * y[:, None]
    entries = (np.ones(words.size), (np.arange(rows).repeat(WORDS_A_ROW), words.ravel()))
    return normalize(sparse.csr_array(entries, (rows, WORDS))), y


def peak_gigabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def main() -> None:
    warnings.simplefilter("ignore", FallbackWarning)
    rng = np.random.default_rng(0)
    (X, y), (X_test, y_test) = corpus(100_000, rng), corpus(5000, rng)
    s = y & (rng.random(len(y)) < 0.5)
    for name, params in METHODS:
        seconds = []
        for rows in (10_000, 100_000):
            model, start = make_estimator(name, random_state=0, **params), time.perf_counter()
            model.fit(X[:rows], s[:rows])
            seconds.append(time.perf_counter() - start)
        print(
            f"{' '.join([name, *params.values()]):<36}{seconds[0]:6.2f} s, {seconds[1]:6.2f} s: "
            f"{seconds[1] / seconds[0]:4.1f} times; F1 {f1_score(y_test, model.predict(X_test)):.2f}",
            flush=True,
        )
    print(f"Peak memory: {peak_gigabytes():.2f} GB")


if __name__ == "__main__":
    main()
