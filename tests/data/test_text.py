from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse

from pu_bench.data import text
from pu_bench.errors import InputError
from pu_bench.experiments.running import execution

pytestmark = pytest.mark.filterwarnings("ignore::pu_bench.errors.FallbackWarning")


@pytest.mark.parametrize("dataset", ["svmlight dataset.files=[a,b]", "newsgroups"])
def test_text_reaches_the_methods_sparse(cli, store, monkeypatch, dataset):
    words = np.random.default_rng(0).integers(1, 30, (400, 8)) + 30 * (np.arange(400) % 2)[:, None]
    for name, label, rows in (("a", "+1", words[::2]), ("b", "-1", words[1::2])):
        lines = (" ".join([label, *(f"{word}:1" for word in np.unique(row))]) for row in rows)
        Path(name).write_text("\n".join(lines))
    posts = SimpleNamespace(
        data=[" ".join(f"w{word}" for word in row) for row in words],
        target=np.arange(400) % 2,
        target_names=["comp.graphics", "rec.autos"],
    )
    monkeypatch.setattr(text, "fetch_20newsgroups", lambda **_: posts)
    seen, fit_all = [], execution.fit_all
    monkeypatch.setattr(
        execution, "fit_all", lambda X, tasks, *_: seen.append(X) or fit_all(X, tasks)
    )
    assert cli(f"run -m dataset={dataset} method=ramp,two_step workers=0").code == 0
    assert [sparse.issparse(X) for X in seen] == [True, True]
    assert [run.metrics["test/f1"] > 0.9 for run in store.runs()] == [True, True]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("dataset=svmlight", "dataset.files needs a value"),
        ("dataset=svmlight dataset.files=nowhere", "nowhere"),
        ("dataset=newsgroups dataset.root=. dataset.download=false", "cannot load 20 Newsgroups"),
    ],
)
def test_missing_text_is_named(cli, line, words):
    reply = cli("run", line)
    assert (reply.code, words in reply.err) == (2, True)


def test_a_test_file_shares_the_width_and_is_never_labelled(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"a": "1 1:1\n-1 2:1", "p": "1 1:2", "t": "-1 5:1\n1 1:1", "other": "2 1:1", "none": ""}
    for name, rows in files.items():
        Path(name).write_text(rows)
    data = text.svmlight(files="a", labelled="p", test_file="t")
    assert (data.X.shape, data.y.tolist()) == ((5, 5), [1, 0, 1, 0, 1])
    assert (data.s.tolist(), data.test.tolist()) == ([0, 0, 1, 0, 0], [0, 0, 0, 1, 1])
    assert text.svmlight(files="a", test_file="t").s is None
    faults = {"a": "overlaps", "other": "test file's labels: 2", "none": "no rows", "gone": "gone"}
    for name, words in faults.items():
        with pytest.raises(InputError, match=words):
            text.svmlight(files="a", test_file=name)
