"""noise_stack's time on one core: against noise_aware on 7,000 rows, and on ten times the rows."""

from time import process_time

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from pu_bench import make_estimator
from pu_bench.data.tables import bundled


def seconds(method: str, rows: int) -> float:
    """On rows of `letter`, drawn with replacement and jittered, so that none is a copy."""
    data, rng = bundled(name="letter"), np.random.default_rng(0)
    drawn = rng.integers(len(data.y), size=rows)
    X = np.asarray(data.X, float)[drawn] + rng.normal(0, 0.3, (rows, data.X.shape[1]))
    s = rng.random(rows) < np.where(data.y[drawn], 0.4, 0.025)
    start = process_time()
    make_estimator(method, random_state=0).fit(X, s)
    return process_time() - start


if __name__ == "__main__":
    torch.set_num_threads(1)
    with threadpool_limits(1):
        seconds("noise_stack", 500)  # loads the libraries
        quick, stack = seconds("noise_aware", 7000), seconds("noise_stack", 7000)
        print(f"7,000 rows: {stack:.1f} s, {stack / quick:.1f} times noise_aware's")
        print(f"70,000 rows: {seconds('noise_stack', 70_000) / stack:.1f} times as long")
