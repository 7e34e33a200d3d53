import io

import numpy as np
import pandas as pd
import pytest

from pu_bench.columns import files
from pu_bench.columns.features import Featurizer
from pu_bench.columns.kinds import kind_of
from pu_bench.columns.options import Notation, ReadOptions
from pu_bench.columns.schema import Schema

RNG = np.random.default_rng(1)
RESTARTING = np.r_[np.arange(40), np.arange(160)]
INDEXES = [RESTARTING, RNG.permutation(RESTARTING), np.sort(RNG.choice(9000, 200, replace=False))]


@pytest.mark.parametrize("index", INDEXES, ids=["restarting", "shuffled", "filtered"])
def test_a_saved_index_is_left_out(tmp_path, index):
    frame = pd.DataFrame({"x": np.linspace(0, 1, 200) ** 2}, index)
    again = pd.read_csv(io.StringIO(frame.to_csv()))
    for saved in (frame, again, frame.reset_index()):
        saved.to_csv(tmp_path / "a.csv")
        table = files.read(tmp_path / "a.csv", ReadOptions(), [])
        assert list(Schema.infer(table, Notation(), {}).used) == ["x"]
    for given in (again, frame.reset_index()):
        assert kind_of(given.iloc[:, 0], Notation()) == "identifier"
        assert Featurizer.of(given).schema.kinds == {"x": "number"}


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("X", INDEXES[2] + 1, "identifier"),
        ("n", RESTARTING + 1, "identifier"),
        ("X", RNG.permutation(INDEXES[2]), "number"),
        ("index", RNG.integers(1, 11, 200), "number"),
        ("index", RNG.random(200), "number"),
        ("day", np.tile(np.arange(1, 51), 4), "number"),
        ("column 1", INDEXES[2], "number"),
    ],
)
def test_an_index_is_told_from_a_measurement(name, cells, kind):
    assert kind_of(pd.Series(cells, name=name), Notation()) == kind
