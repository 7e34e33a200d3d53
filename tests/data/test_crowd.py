import hashlib
import pickle
import tarfile
import zipfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from PIL import Image

from pu_bench.data import crowd
from pu_bench.errors import InputError

LABELS = {"clean_label": np.array([3, 5, 3]), "aggre_label": np.array([3, 3, 0])}


@pytest.fixture
def pin(tmp_path, monkeypatch):
    """Trust the test's own file in place of the published one."""
    monkeypatch.chdir(tmp_path)

    def trust(name):
        file = getattr(crowd, name)
        sha256 = hashlib.sha256(Path(file.name).read_bytes()).hexdigest()
        monkeypatch.setattr(crowd, name, replace(file, sha256=sha256))

    return trust


def save_labels(pin, labels=LABELS):
    """As NumPy 1 wrote them."""
    content = pickle.dumps(labels, protocol=2).replace(b"numpy._core", b"numpy.core")
    with zipfile.ZipFile(crowd.CIFAR_LABELS.name, "w") as archive:
        archive.writestr("archive/data.pkl", content)
        archive.writestr("archive/version", "3\n")
    pin("CIFAR_LABELS")


def save_archive(second="dog,cat"):
    Path("labels.csv").write_text(f"image,clean_label,aggre_label\na,cat,cat\nb,{second}\n")
    Image.new("RGB", (32, 32), "black").save("a", "JPEG")
    Image.new("RGB", (32, 32), "white").save("b", "JPEG")
    with tarfile.open(crowd.CIFAR_ARCHIVE, "w:xz", preset=0) as archive:
        for name in ("b", "labels.csv", "a"):
            archive.add(name)


def cats():
    return crowd.cifar10n(root=".", positive=[3], download=False)


def test_the_news_keep_the_truth_and_the_crowd_apart(pin):
    Path("noisy_agnews.csv").write_text('label,gt,text\n1,1,a\n1,2,"b, c"\n0,3,d\n')
    pin("NEWS")
    data = crowd.noisy_agnews(root=".", positive=[1, 3], download=False)
    assert data.X.tolist() == ["a", "b, c", "d"]
    assert (data.y.tolist(), data.observed.tolist()) == ([1, 0, 1], [1, 1, 0])


def test_the_archive_is_decoded_once_and_said_to_be_a_part(pin, caplog):
    save_labels(pin)
    save_archive()
    data = cats()
    assert (data.X[:, 0].tolist(), data.image_shape) == ([0, 255], (3, 32, 32))
    assert (data.y.tolist(), data.observed.tolist()) == ([1, 0], [1, 1])
    assert np.shares_memory(cats().X, data.X)
    assert caplog.text.count("only the first 2 images") == 1


def test_a_changed_archive_is_read_again_and_checked(pin):
    save_labels(pin)
    save_archive()
    cats()
    save_archive("dog,dog")
    with pytest.raises(InputError, match=r"differ from CIFAR-10_human\.pt in aggre_label"):
        cats()
    Path(crowd.CIFAR_ARCHIVE).write_text("cut short")
    with pytest.raises(InputError, match="cannot be read as an archive"):
        cats()


def test_the_whole_training_set_wins_over_the_archive(pin, monkeypatch):
    save_labels(pin)
    save_archive()
    Path("cifar-10-batches-py").mkdir()
    part = SimpleNamespace(data=np.zeros((3, 32, 32, 3), np.uint8), targets=[3, 5, 3])
    monkeypatch.setattr("torchvision.datasets.CIFAR10", lambda _, train, **__: train and part)
    assert cats().observed.tolist() == [1, 1, 0]
    part.targets = [5, 3, 3]
    with pytest.raises(InputError, match="in clean_label"):
        cats()


def test_the_labels_file_runs_no_code_even_with_the_right_checksum(pin):
    class Planted:
        def __reduce__(self):
            return Path.touch, (Path("ran"),)

    torch.save(Planted(), crowd.CIFAR_LABELS.name)
    pin("CIFAR_LABELS")
    with pytest.raises(pickle.UnpicklingError):
        cats()
    assert not Path("ran").exists()


def test_the_published_files_have_their_known_shares_of_wrong_labels(outside):
    def wrong(load, classes, **keys):
        tasks = [load(root=str(outside), positive=[c], download=False, **keys) for c in classes]
        return sum((task.observed & ~task.y).mean() for task in tasks)

    assert wrong(crowd.noisy_agnews, range(4)) == pytest.approx(0.20, abs=0.01)
    assert wrong(crowd.cifar10n, range(10), observed="worse_label") == pytest.approx(0.41, abs=0.01)
