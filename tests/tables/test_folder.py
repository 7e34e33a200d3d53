import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pu_bench
from pu_bench.errors import InputError
from pu_bench.tables import folder as folders

NAMES = ("model.json", "model.zip", "report.html")
pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="kills a fork")


def save(folder, text):
    with folders.replacing(folder) as draft:
        for name in NAMES:
            (draft / name).write_text(text)


def survives(folder, step, number):
    """Save in a fork, which gets a signal before its `step`-th change to the disk."""
    if pid := os.fork():
        return os.waitpid(pid, 0)[1] == 0
    steps, code = count(), 1

    def at_each_change(event, _):
        changes = ("os.rename", "os.link", "os.remove", "os.rmdir", "os.mkdir", "shutil.rmtree")
        if event in changes and next(steps) == step:
            signal.raise_signal(number)

    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.addaudithook(at_each_change)
        save(folder, "new")
        code = 0
    finally:
        os._exit(code)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.parametrize("can_swap", [True, False])
def test_a_kill_at_any_step_leaves_the_old_files_or_the_new(
    tmp_path, monkeypatch, can_swap, number
):
    if not can_swap:  # as on a network disk
        monkeypatch.setattr(folders, "_swap", lambda *_: False)
    seen = set()
    for step in count():
        save(folder := tmp_path / str(step) / "model", "old")
        (folder / "notes").mkdir()
        (folder / "notes/mine.txt").write_text("mine")
        has_ended = survives(folder, step, number)
        if not can_swap:
            folders.finish(folder)  # as `load` and `fit` do first
        (held,) = {(folder / name).read_text() for name in NAMES}
        seen.add((held, has_ended))
        assert (folder / "notes/mine.txt").read_text() == "mine"
        folders.finish(folder)
        assert list(folder.parent.iterdir()) == [folder]
        if has_ended:
            break
    assert seen == {("old", False), ("new", False), ("new", True)}


def test_the_working_folder_stays_itself_and_no_scratch_is_left(tmp_path, monkeypatch):
    save(tmp_path / "model", "old")
    monkeypatch.chdir(tmp_path / "model")
    save(Path(), "new")
    assert {path.name: path.read_text() for path in Path().iterdir()} == dict.fromkeys(NAMES, "new")
    assert list(tmp_path.iterdir()) == [tmp_path / "model"]


def test_of_two_fits_into_one_new_folder_one_is_refused(tmp_path, blobs):
    frame = pd.DataFrame(blobs[0], columns=["a", "b"]).assign(mark=blobs[1])
    fits = [
        pu_bench.fit_table(frame, "mark", method="weighted_logistic", seed=seed, log=False)
        for seed in (0, 1)
    ]
    with ThreadPoolExecutor(2) as pool:
        errors = [job.exception() for job in [pool.submit(f.save, tmp_path / "m") for f in fits]]
    (refusal,) = filter(None, errors)
    assert isinstance(refusal, InputError)
    assert "holds a model" in str(refusal)
    kept = fits[errors.index(None)].scores["pu_probability"]
    assert np.allclose(pd.read_csv(tmp_path / "m/scores.csv")["pu_probability"], kept)
