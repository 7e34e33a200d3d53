"""`dataset=image_folder`: a user's image files in the benchmark, with a folder for each class."""

import logging
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from pu_bench.checks import Count
from pu_bench.columns.messages import joined
from pu_bench.data.datasets import Classes, Dataset, class_names
from pu_bench.data.fixed_split import require_apart, with_test_rows
from pu_bench.errors import InputError

log = logging.getLogger(__name__)

# Not all that Pillow opens: it hands EPS, which is a program, to Ghostscript, whatever the suffix.
FORMATS = ("JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP", "PPM")
WHITE = {"I": 65_535, "F": 1}  # in Pillow's modes of more than 8 bits, by their first letter


def image_folder(
    *,
    root: str,
    positive: Classes,
    negative: Classes | None = None,
    size: Count = 64,
    test_file: str | None = None,
) -> Dataset:
    """Load images from a folder that has a sub-folder for each class, as rows of RGB pixels.

    Each image is turned upright, laid on white if it is transparent, cut to its central square and
    resized. Hidden files are passed over, and other files that are no images are counted aloud.

    Parameters
    ----------
    root : str
        The folder. A class's images may lie at any depth under its sub-folder.
    positive : str, int or a list of them
        The sub-folders that count as positive.
    negative : str, int, a list of them or None, default=None
        Those that count as negative; those in neither list are left out. None takes all the others.
    size : int, default=64
        The height and width, in pixels.
    test_file : str or None, default=None
        A second folder of the same classes, whose images are the test set.

    Returns
    -------
    Dataset
        A row of 3 × `size` × `size` pixels for each image.

    Examples
    --------
    >>> for name in ("cat", "dog"):
    ...     Path("pets", name).mkdir(parents=True)
    ...     Image.new("L", (40, 30)).save(f"pets/{name}/1.png")
    >>> data = image_folder(root="pets", positive=["dog"], size=8)
    >>> data.image_shape, data.y.tolist()
    ((3, 8, 8), [False, True])
    """
    if test_file is not None:
        require_apart(root, test_file)
    files = _files_by_class(root)
    positives = class_names(positive)
    others = [name for name in files if name not in positives]
    negatives = others if negative is None else class_names(negative)
    for key, names in (("positive", positives), ("negative", negatives)):
        if absent := [name for name in names if name not in files]:
            raise InputError(
                f"dataset.{key} has {absent[0]!r}, but the folders with images in {root} are "
                f"{joined(files, 20)}"
            )
    if both := sorted({*positives} & {*negatives}):
        raise InputError(f"{both[0]!r} is in both dataset.positive and dataset.negative")
    is_positive = dict.fromkeys(negatives, False) | dict.fromkeys(positives, True)
    if test_file is None:
        return _load(root, files, is_positive, size)
    test_files = _files_by_class(test_file)
    if negative is None and (new := [name for name in test_files if name not in files]):
        raise InputError(
            f"{test_file} has the class {new[0]!r}, which {root} lacks; rename its folder, or "
            "leave it out by giving dataset.negative"
        )
    return with_test_rows(
        _load(root, files, is_positive, size), _load(test_file, test_files, is_positive, size)
    )


def _files_by_class(root: str) -> dict[str, list[Path]]:
    """The image files, in an order that does not depend on the file system."""
    folder = Path(root).expanduser()
    suffixes = {suffix for suffix, kind in Image.registered_extensions().items() if kind in FORMATS}
    files: dict[str, list[Path]] = {}
    skipped: Counter[str] = Counter()
    try:
        classes = [path for path in sorted(folder.iterdir()) if _is_shown(path, folder)]
        for top in classes:
            for path in sorted(top.rglob("*")) if top.is_dir() else [top]:
                if path.is_dir() or not _is_shown(path, folder):
                    continue
                if path != top and path.suffix.lower() in suffixes:
                    files.setdefault(top.name, []).append(path)
                else:
                    skipped[path.suffix.lower() or "without a suffix"] += 1
    except OSError as error:
        raise InputError(f"cannot read the folder {root}: {error.strerror}") from error
    if not files:
        raise InputError(
            f"{root} has no sub-folder with images ({', '.join(FORMATS)}); each class needs one"
        )
    if skipped:
        counts = ", ".join(f"{count:,} {suffix}" for suffix, count in skipped.most_common())
        log.warning("%s: skipped files of another format, or in no class: %s", root, counts)
    return files


def _is_shown(path: Path, folder: Path) -> bool:
    return not any(part[0] == "." or part == "__MACOSX" for part in path.relative_to(folder).parts)


def _load(
    root: str, files: dict[str, list[Path]], is_positive: dict[str, bool], size: int
) -> Dataset:
    kept = [(path, name) for name in files if name in is_positive for path in files[name]]
    y = np.array([is_positive[name] for _, name in kept], bool)
    if y.all() or not y.any():
        raise InputError(f"{root} has no {'negative' if y.any() else 'positive'} images")
    images = np.empty((len(kept), 3, size, size), np.uint8)
    for row, (path, _) in enumerate(kept):
        images[row] = np.moveaxis(_read_image(path, size), 2, 0)
    return Dataset(images, y)


def _read_image(path: Path, size: int) -> np.ndarray:
    try:
        with Image.open(path, formats=FORMATS) as file:
            file.draft(None, (2 * size, 2 * size))  # a large JPEG decodes faster at a small scale
            image = _as_rgb(ImageOps.exif_transpose(file) or file)
            return np.asarray(ImageOps.fit(image, (size, size)))
    except Image.UnidentifiedImageError as error:
        raise InputError(f"{path} is not an image; mend or remove it") from error
    except Exception as error:  # Pillow's decoders raise many classes
        raise InputError(f"{path} cannot be read as an image: {error}") from error


def _as_rgb(image: Image.Image) -> Image.Image:
    if white := WHITE.get(image.mode[0]):  # Pillow would clip these at 255
        levels = np.asarray(image)
        if not 0 <= levels.min() <= levels.max() <= white:
            raise ValueError(f"its pixels are not within 0 to {white}")
        image = Image.fromarray(np.rint(levels * (255 / white)).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
