"""Data sets with two labels for each row: the true class, and the one that crowd workers gave."""

import csv
import io
import logging
import lzma
import tarfile
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np

from pu_bench.checks import Bounds
from pu_bench.data.datasets import Dataset, Digits
from pu_bench.data.downloads import PinnedFile
from pu_bench.data.images import torchvision_split
from pu_bench.errors import InputError

log = logging.getLogger(__name__)

NEWS = PinnedFile(
    "noisy_agnews.csv",
    "https://raw.githubusercontent.com/hhf-hd/NoisyAG-News/"
    "94f5e5b24d49a64c0128caf90247869f991bd7c0/dataset/samples10000valMed.csv",
    "b8d073074344b16bcf53357ba236bc832abe125fe4ce9dea4e5a72371f6265f7",
)
CIFAR_LABELS = PinnedFile(
    "CIFAR-10_human.pt",
    "https://raw.githubusercontent.com/UCSC-REAL/cifar-10-100n/"
    "49df7d8a69e355470c77c1c2f2424916325a394b/data/CIFAR-10_human.pt",
    "873e69c39cb9b5e97fb6bae2d60bb59b38a5cbc31d2b868f7903dcb2b9dd2310",
)
CIFAR_ARCHIVE = "first8000.tar.xz"
CIFAR_CLASSES = np.array(
    ["airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"]
)

Topics = Annotated[list[Annotated[int, Bounds(ge=0, le=3)]], Bounds(min_length=1)]
CrowdLabel = Literal[
    "aggre_label", "random_label1", "random_label2", "random_label3", "worse_label"
]


def noisy_agnews(*, root: str, positive: Topics, download: bool = True) -> Dataset:
    """NoisyAG-News: 10,000 news items as text, each with its true topic and the crowd's.

    Parameters
    ----------
    root : str
        The folder that holds `noisy_agnews.csv`.
    positive : list of int
        The topics that count as positive: 0 is world, 1 sports, 2 business and 3 science.
    download : bool, default=True
        Whether to fetch the file if it is not there.

    Returns
    -------
    Dataset
        The texts, with the true classes as `y` and the crowd's as `observed`.

    Examples
    --------
    >>> data = noisy_agnews(root="data", positive=[1])  # doctest: +SKIP
    """
    with NEWS.find([Path(root).expanduser()], download).open(encoding="utf-8", newline="") as file:
        items = list(csv.DictReader(file))
    return Dataset(
        [item["text"] for item in items],
        np.isin([int(item["gt"]) for item in items], positive),
        observed=np.isin([int(item["label"]) for item in items], positive),
    )


def cifar10n(
    *, root: str, positive: Digits, observed: CrowdLabel = "aggre_label", download: bool = True
) -> Dataset:
    """CIFAR-10N: CIFAR-10's 50,000 training images, each with its true class and the crowd's.

    Parameters
    ----------
    root : str
        The folder that holds `CIFAR-10_human.pt` and `cifar-10-batches-py`, itself or in its
        sub-folder `cifar10n`. If it has `first8000.tar.xz` in place of the batches, that archive's
        images are the data set.
    positive : list of int
        The classes, from 0 to 9, that count as positive.
    observed : str, default="aggre_label"
        Whose label is observed: the majority of three workers ("aggre_label"), one of them
        ("random_label1" to "random_label3"), or a wrong one if there is any ("worse_label").
    download : bool, default=True
        Whether to fetch the files if they are not there.

    Returns
    -------
    Dataset
        The images, with the true classes as `y` and the crowd's as `observed`.

    Examples
    --------
    >>> data = cifar10n(root="data", positive=[3], observed="worse_label")  # doctest: +SKIP
    """
    folders = [Path(root).expanduser(), Path(root).expanduser() / "cifar10n"]
    labels = _read_labels(CIFAR_LABELS.find(folders, download))
    whole = [folder for folder in folders if (folder / "cifar-10-batches-py").is_dir()]
    archives = [folder / CIFAR_ARCHIVE for folder in folders if (folder / CIFAR_ARCHIVE).is_file()]
    if archives and not whole:
        source, status = archives[0], archives[0].stat()
        images, names = _read_archive(source.resolve(), status.st_size, status.st_mtime_ns)
    else:
        source = (whole or folders)[0]
        images, classes = torchvision_split("CIFAR10", str(source), True, download)
        names = {"clean_label": CIFAR_CLASSES[classes]}
    first = {kind: classes[: len(images)] for kind, classes in labels.items()}
    for kind in sorted(first.keys() & names.keys()):
        if not np.array_equal(CIFAR_CLASSES[first[kind]], names[kind]):
            raise InputError(f"the images in {source} differ from {CIFAR_LABELS.name} in {kind}")
    return Dataset(
        images, np.isin(first["clean_label"], positive), observed=np.isin(first[observed], positive)
    )


def _read_labels(path: Path) -> dict[str, np.ndarray]:
    """Each kind of label. The file is a pickle, which may build only arrays of integers."""
    import torch

    rebuild_array = np.empty(0).__reduce__()[0]
    allowed: list[Any] = [
        (rebuild_array, "numpy.core.multiarray._reconstruct"),  # its name when the file was made
        np.ndarray,
        np.dtype,
        np.dtypes.Int64DType,
    ]
    with torch.serialization.safe_globals(allowed):
        return dict(torch.load(path, weights_only=True))


@lru_cache(maxsize=1)
def _read_archive(path: Path, *version: int) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The images, and the columns of `labels.csv`. A changed file has a new `version`."""
    from PIL import Image

    try:
        with tarfile.open(path, "r|xz") as archive:
            files = {
                member.name: file.read()
                for member in archive
                if member.isfile() and (file := archive.extractfile(member))
            }
        rows = list(csv.DictReader(io.StringIO(files["labels.csv"].decode())))
        images = np.stack(
            [
                np.asarray(Image.open(io.BytesIO(files[row["image"]]), formats=["JPEG"]))
                for row in rows
            ]
        )
        kinds = ["clean_label", *rows[0]]
        names = {kind: np.array([row[kind] for row in rows]) for kind in kinds}
        images = np.ascontiguousarray(np.moveaxis(images, 3, 1))
    except KeyError as error:
        raise InputError(f"{path} lacks {error}") from error
    except (OSError, EOFError, ValueError, tarfile.TarError, lzma.LZMAError) as error:
        raise InputError(f"{path} cannot be read as an archive of images: {error}") from error
    images.flags.writeable = False  # every task on these images shares them
    log.warning("cifar10n is only the first %s images, from %s", f"{len(images):,}", path)
    return images, names
