"""How much faster oneDNN makes the first layer of 16 stacked MNIST runs, on one core."""

from functools import partial
from time import process_time
from timeit import timeit

import torch

from pu_bench.training import products


def step(weight: torch.Tensor, X: torch.Tensor) -> None:
    scores = products.affine(weight, torch.zeros(len(weight), 1), X)
    torch.autograd.grad(scores, weight, scores)


if __name__ == "__main__":
    torch.set_num_threads(1)
    work = partial(step, torch.randn(16 * 64, 784, requires_grad=True), torch.randn(256, 784))
    seconds: dict[str, list[float]] = {"oneDNN": [], "plain": []}
    for way in list(seconds) * 30:
        products.LARGE = 0 if way == "oneDNN" else 2**62
        seconds[way].append(timeit(work, timer=process_time, number=1))
    print(torch.backends.cpu.get_cpu_capability())
    print(f"speed against the plain product: {min(seconds['plain']) / min(seconds['oneDNN']):.2f}")
