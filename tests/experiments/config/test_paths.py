import pytest

from pu_bench.experiments.config.paths import without_folders


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("/home/ada/a.csv", "a.csv"),
        ("/a.csv", "a.csv"),
        ("~/data/a.csv", "a.csv"),
        ("C:\\Users\\Ada Lovelace\\a.csv", "a.csv"),
        ("/home/ada/Smith, J (2)/é/a b.csv", "a b.csv"),
        ("/home/ada/images/", "images/"),
        ("--config-dir=/home/ada/conf", "--config-dir=conf"),
        ("hydra.searchpath=[file:///home/ada/conf]", "hydra.searchpath=[conf]"),
        ("dataset.files=[/x/a,/y/b]", "dataset.files=[a,b]"),
        ("dataset={file:/home/ada/a.csv,test:/x/b.csv}", "dataset={file:a.csv,test:b.csv}"),
        (r"dataset.file=/home/ada/my\ data/a.csv", "dataset.file=a.csv"),
        (r"\\server\ada\a.csv", "a.csv"),
        ("['/x/a', '/y/b']", "['a', 'b']"),
        ("OSError: cannot read '/home/ada/a.csv'", "OSError: cannot read 'a.csv'"),
    ],
)
def test_a_path_keeps_only_its_name(text, left):
    assert without_folders(text) == left


@pytest.mark.parametrize(
    "text", ["test/f1", "data/a.csv", "../a.csv", "https://example.org/a/b", "1 / 2", "/", "a/b/c"]
)
def test_other_text_is_left_alone(text):
    assert without_folders(text) == text


@pytest.mark.parametrize("text", [r"\t", r"(?u)\b\w+\b", r"['\\w+']", "{url:https://a.org/b}"])
def test_a_setting_that_only_looks_like_a_path_is_left_alone(text):
    assert without_folders(text) == text
