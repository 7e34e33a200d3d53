import struct
from types import SimpleNamespace

import numpy as np
import pytest

from pu_bench.data import images
from pu_bench.errors import InputError


def test_mnist_full_pools_both_splits_of_a_local_folder(tmp_path):
    raw = tmp_path / "MNIST" / "raw"
    raw.mkdir(parents=True)
    for split, digits in (("train", [0, 1, 7]), ("t10k", [7, 2])):
        pixels = b"".join(bytes([digit]) * 784 for digit in digits)
        header = struct.pack(">4i", 2051, len(digits), 28, 28)
        (raw / f"{split}-images-idx3-ubyte").write_bytes(header + pixels)
        header = struct.pack(">2i", 2049, len(digits))
        (raw / f"{split}-labels-idx1-ubyte").write_bytes(header + bytes(digits))
    data = images.mnist_full(root=str(tmp_path), positive=[1, 7], download=False)
    assert data.X[:, 0].tolist() == [0, 1, 7, 7, 2]
    assert data.y.tolist() == [False, True, True, True, False]
    with pytest.raises(InputError, match=r"dataset\.root"):
        images.mnist_full(root=str(raw), positive=[0], download=False)


def test_cifar10_comes_with_its_colours_first(monkeypatch):
    from pu_bench.data.images import cifar10

    part = SimpleNamespace(data=np.broadcast_to([1, 2, 3], (3, 32, 32, 3)), targets=[0, 5, 7])
    monkeypatch.setattr("torchvision.datasets.CIFAR10", lambda *_, **__: part)
    data = cifar10(root=".", positive=[0], negative=[7])
    assert data.y.tolist() == [True, False] * 2
    assert data.X[0].tolist() == [1] * 1024 + [2] * 1024 + [3] * 1024
