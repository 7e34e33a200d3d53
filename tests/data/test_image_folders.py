from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

from pu_bench.data.image_folders import image_folder
from pu_bench.errors import InputError


def save(name, image=None, **options):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    (image or Image.new("RGB", (9, 7))).save(name, **options)


def load(**keys):
    return image_folder(**{"root": "train", "positive": ["cat"], "size": 4} | keys)


@pytest.fixture(autouse=True)
def _folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("train/cat/z.png", "train/dog/z.png", "train/7/deep/z.JPG"):
        save(name)


def cat_a(**keys):
    """The pixels of train/cat/a.*, with the colours last."""
    return np.moveaxis(load(**keys).X[1].reshape(3, 4, 4), 0, 2)


@pytest.mark.parametrize(
    ("name", "image", "options", "colour"),
    [
        ("a.bmp", Image.new("RGB", (3, 50), (10, 20, 30)), {}, [10, 20, 30]),
        ("a.png", Image.new("L", (8, 8), 77), {}, [77] * 3),
        ("a.png", Image.new("1", (8, 8), 1), {}, [255] * 3),
        ("a.png", Image.new("RGBA", (8, 8), (9, 9, 9, 0)), {}, [255] * 3),
        ("a.png", Image.new("LA", (8, 8), (0, 51)), {}, [204] * 3),
        ("a.gif", Image.new("P", (8, 8), (200, 0, 0)), {}, [200, 0, 0]),
        ("a.png", Image.new("P", (8, 8), (200, 0, 0)), {"transparency": 0}, [255] * 3),
        ("a.png", Image.fromarray(np.full((8, 8), 257 * 100, np.uint16)), {}, [100] * 3),
        ("a.tif", Image.fromarray(np.full((8, 8), 257 * 100, ">u2")), {}, [100] * 3),
        ("a.tif", Image.new("F", (8, 8), 0.2), {}, [51] * 3),
        ("a.tif", Image.new("CMYK", (8, 8), (255, 0, 0, 0)), {}, [0, 255, 255]),
        ("a.jpg", Image.new("L", (8, 8), 77), {"format": "PNG"}, [77] * 3),
    ],
)
def test_every_mode_keeps_its_colour(name, image, options, colour):
    save(f"train/cat/{name}", image, **options)
    assert (cat_a() == colour).all()


def test_a_photograph_is_turned_upright():
    pixels, exif = np.zeros((64, 96), np.uint8), Image.Exif()
    pixels[:, :48] = 255
    exif[ExifTags.Base.Orientation] = 6  # the left edge is the top
    save("train/cat/a.jpg", Image.fromarray(pixels), exif=exif)
    assert cat_a()[0].min() > 240
    assert cat_a()[-1].max() < 15


def test_clutter_is_skipped_and_what_is_not_hidden_is_counted(caplog):
    for name in (".cache/a.png", "__MACOSX/cat/a.png", "cat/.ipynb_checkpoints/a.png", "loose.png"):
        save(f"train/{name}")
    for name in ("cat/._z.png", ".DS_Store", "dog/a.HEIC", "dog/b.heic"):
        Path("train", name).write_text("no image")
    assert load().y.tolist() == [0, 1, 0]
    assert caplog.messages[0].endswith(": 2 .heic, 1 .png")


def test_classes_are_chosen_and_a_test_folder_is_appended():
    for name in ("test/7/a.png", "test/cat/a.png", "test/fox/a.png"):
        save(name)
    data = load(positive=7, negative=["cat"], test_file="test")
    assert (data.y.tolist(), data.test.tolist()) == ([1, 0, 1, 0], [0, 0, 1, 1])
    assert data.image_shape == (3, 4, 4)
    with pytest.raises(InputError, match="has the class 'fox'"):
        load(test_file="test")
    with pytest.raises(InputError, match="test has no positive images"):
        load(positive="dog", negative="cat", test_file="test")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"root": "nowhere"}, "cannot read the folder nowhere"),
        ({"root": "train/cat"}, "no sub-folder with images"),
        ({"positive": ["cats"]}, "has 'cats', but .* are 7, cat, dog"),
        ({"negative": ["cat"]}, "in both"),
        ({"positive": [7, "cat", "dog"]}, "no negative images"),
        ({"test_file": "train/7"}, "overlaps"),
    ],
)
def test_bad_settings_are_named(keys, words):
    with pytest.raises(InputError, match=words):
        load(**keys)


def test_an_unreadable_image_is_named():
    path = Path("train/cat/a.png")
    save(path, format="EPS")  # a program, under an image's name
    with pytest.raises(InputError, match=r"a\.png is not an image"):
        load()
    save(path, Image.linear_gradient("L"))
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(InputError, match=r"a\.png cannot be read as an image"):
        load()
    save(path, Image.new("F", (4, 4), 300.0), format="TIFF")
    with pytest.raises(InputError, match="not within 0 to 1"):
        load()


def test_a_sweep_learns_from_a_folder(cli, store):
    for row, level in enumerate(np.random.default_rng(0).integers(0, 60, 160)):
        image = Image.new("L", (5, 6), int(level) + 190 * (row % 2))
        save(f"levels/{row % 2}/{row}.png", image)
    line = "dataset=image_folder dataset.root=levels dataset.positive=1 dataset.size=4"
    assert cli("run method=elkan_noto", line).code == 0
    assert store.runs()[0].metrics["test/f1"] > 0.9
