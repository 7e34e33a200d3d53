from pathlib import Path

import pytest

import pu_bench

SHAPES = """
    import torch

    def hinge(z, slope):
        return torch.relu(1 - slope * z)

    def make(slope):
        def loss(z):
            return hinge(z, slope)
        return loss
"""
MINE = """
    from functools import partial
    from shapes import hinge, make

    part = partial(hinge, slope=1)
    made = make(1)
"""
SWEEP = "run -m dataset=heart method=ramp prior=known workers=0"


def test_an_edit_anywhere_behind_a_dotted_path_trains_again(cli, store, write):
    line = f"{SWEEP} method.loss=my.part,my.made"
    write("shapes.py", SHAPES)
    write("my.py", MINE)
    cli(line)
    write("my.py", MINE.replace("1)", "-1)"))
    assert "2 whose code changed in my)" in cli(line).out
    assert [run.metrics["test/roc_auc"] > 0.5 for run in store.runs()] == [True] * 2 + [False] * 2
    write("shapes.py", SHAPES.replace("1 - slope", "1 + slope"))
    assert "2 whose code changed in shapes)" in cli(line).out


def test_a_packages_init_counts(cli, store, write):
    write("pack/__init__.py", "import random; random.seed(1)")
    write("pack/shapes.py", SHAPES + "    loss = make(1)")
    cli(SWEEP, "method.loss=pack.shapes.loss")
    write("pack/__init__.py", "import random; random.seed(2)")
    assert "1 whose code changed in pack)" in cli(SWEEP, "method.loss=pack.shapes.loss").out


def test_docstrings_and_comments_train_nothing(cli, store, write):
    source = """
        {0}
        class Empty:
            {1}

        def hinge(z):
            {0}
            return (1 - z).relu() * (Empty is not None)
    """
    write("my.py", source.format("", "pass"))
    cli(SWEEP, "method.loss=my.hinge")
    for words in ('"""A loss."""', '"""Reworded."""  # and a remark'):
        write("my.py", source.format(words, words))
        assert "1 reused" in cli(SWEEP, "method.loss=my.hinge").out


@pytest.mark.parametrize(("file", "old", "new"), [("my", "1)", "-1)"), ("shapes", "1 -", "1 +")])
def test_code_edited_after_it_was_imported_is_not_taken_for_the_new(
    cli, store, write, tmp_path, file, old, new
):
    write("shapes.py", SHAPES)
    write("my.py", MINE)
    cli(SWEEP, "method.loss=my.made")
    path = tmp_path / f"{file}.py"
    path.write_text(path.read_text().replace(old, new))
    cli(SWEEP, "method.loss=my.made")  # this process still runs the old code
    write("other.py", "")
    assert "0 reused" in cli(SWEEP, "method.loss=my.made").out
    assert store.runs()[-1].metrics["test/roc_auc"] < 0.5


@pytest.mark.parametrize(
    ("top", "sign"),
    [
        ("SETTINGS = json.loads(Path('sign' + '.json').read_text())", "SETTINGS['sign']"),
        ("SIGN = os.environ['MY_' + 'SIGN']", "int(SIGN)"),
        ("", "int(os.environ['MY_SIGN'])"),
        ("FILE = Path(__file__).parent / 'sign.json'", "json.loads(FILE.read_text())['sign']"),
        (
            "def read(name): return json.load(open(name))",
            "read(os.path.join('.', 'sign.json'))['sign']",
        ),
        ("", "importlib.import_module('hel' + 'per').SIGN"),
    ],
)
def test_whatever_a_module_reads_from_outside_itself_counts(
    cli, store, write, monkeypatch, top, sign
):
    source = f"""
        import importlib, json, os
        from pathlib import Path
        {top}

        def loss(z):
            with open("calls.txt", "a") as log:  # what it writes does not count
                log.write(".")
            return (1 - {sign} * z).relu()
    """

    def sweep_with(value):
        monkeypatch.setenv("MY_SIGN", str(value))
        write("sign.json", f'{{"sign": {value}}}')
        write("helper.py", f"SIGN = {value}")
        write("my.py", source)
        return cli(SWEEP, "method.loss=my.loss trainer.epochs=2").out

    sweep_with(1)
    assert "1 reused" in sweep_with(1)
    assert "0 reused, 1 to train (1 whose" in sweep_with(-1)
    assert [run.metrics["test/roc_auc"] > 0.5 for run in store.runs()] == [True, False]


TABLE = "run dataset=table dataset.file=heart.csv dataset.label=disease trainer.epochs=1"
COMPUTE_NOTHING = """tables/page tables/checks/leaks tables/model saved/container saved/migrate
    columns/files columns/formats columns/headers columns/labels columns/messages data/tables
    console errors experiments/store/tracking experiments/store/models report/sweep api/sweeps"""
CAN_ALTER_A_RESULT = """training/losses training/trainer methods/risk methods/tuning data/samples
    data/labelings data/noise data/splitting data/preprocessing columns/features columns/scaling
    columns/schema columns/kinds columns/cells metrics seeds correction/estimate experiments/config/cell
    experiments/config/schema experiments/running/execution experiments/running/trials"""


def test_of_our_own_code_only_that_which_trains_counts(cli, store, monkeypatch):
    package, read = Path(pu_bench.__file__).parent, Path.read_bytes
    Path("heart.csv").write_bytes(read(package / "data/bundle/heart_cleveland.csv"))
    cli(TABLE)

    def plan_after_editing(names):
        files = [package / f"{name}.py" for name in names]
        assert all(file.is_file() for file in files)
        monkeypatch.setattr(
            Path, "read_bytes", lambda file: read(file) + (b"EDITED = 1" if file in files else b"")
        )
        return cli(TABLE, "dry_run=true").out

    assert "1 reused" in plan_after_editing(COMPUTE_NOTHING.split())
    for name in CAN_ALTER_A_RESULT.split():
        assert f"whose code changed in pu_bench.{name.replace('/', '.')})" in plan_after_editing(
            [name]
        )
