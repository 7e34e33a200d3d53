"""The built wheel, unpacked away from the checkout and run from an empty folder."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

CHECKOUT = Path(__file__).parents[1]
NARROW = [
    "dataset=heart,mnist",
    "seed=0",
    "noise=hide",
    "prior=known",
    "noise.rate=0",
    "method=ramp",
]


@pytest.fixture
def installed(tmp_path):
    source, target = tmp_path / "source", tmp_path / "site"
    skipped = shutil.ignore_patterns(".*", "outputs", "build", "*.egg-info", "__pycache__")
    shutil.copytree(CHECKOUT, source, ignore=skipped)
    build = [sys.executable, "-m", "build", "--no-isolation", "--wheel", "--outdir", tmp_path]
    subprocess.run(build, cwd=source, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(target)
    return target


@pytest.mark.slow
def test_the_wheel_reproduces_and_retrains_only_for_code_that_matters(installed, tmp_path):
    folder = tmp_path / "empty"
    folder.mkdir()

    def pu_bench(*words):
        # -S skips the .pth file through which the checkout itself is installed.
        path = os.pathsep.join([str(installed), *(p for p in sys.path if p.endswith("-packages"))])
        done = subprocess.run(
            [sys.executable, "-S", "-m", "pu_bench", *words],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def edit(name, old, new):
        path = installed / "pu_bench" / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    assert "2 new" in pu_bench("reproduce", *NARROW)
    assert pd.read_csv(folder / "outputs/report/table4.csv")["accuracy_mean"].item() > 97

    edit("report/figures.py", "dpi=140", "dpi=70")
    edit("training/losses.py", "import torch\n", "import torch  # a remark\n")
    assert "2 reused, 0 to train" in pu_bench("run", "-m", *NARROW, "trainer.balance=false")

    edit("training/losses.py", "((1 - z) / 2)", "((1 - z) / 3)")
    assert "2 whose code changed in pu_bench.training.losses" in pu_bench("reproduce", *NARROW)
    assert pd.read_csv(folder / "outputs/report/table4.csv")["n"].item() == 1


@pytest.mark.slow
def test_importing_the_package_and_fitting_loads_neither_hydra_nor_mlflow():
    program = (
        "import sys, pu_bench; assert 'torch' not in sys.modules;"
        "[pu_bench.make_estimator(name) for name in pu_bench.list_methods()];"
        "print({'hydra', 'mlflow', 'omegaconf'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
