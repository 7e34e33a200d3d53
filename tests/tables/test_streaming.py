import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pu_bench
from pu_bench.tables import streaming


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    y, notes = rng.random(600) < 0.4, ["plain", 'a 5" disk', "two\nlines, quoted", ""]
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(600) // 30, "D")
    columns = {
        "size": (rng.normal(size=600) + 2 * y).round(3),
        "count": rng.integers(900, size=600),
    }
    columns |= {"day": days, "note": rng.choice(notes, 600)}
    return pd.DataFrame(columns), y & (rng.random(600) < 0.5)


@pytest.fixture(scope="module")
def model(table, tmp_path_factory):
    frame = table[0].assign(mark=table[1], day=table[0]["day"].dt.strftime("%m/%d/%Y"))
    found = pu_bench.fit_table(frame, "mark", method="boosting", log=False, progress=False)
    found.save(folder := tmp_path_factory.mktemp("model"))
    return folder


SAVED = {
    "a.csv": lambda frame, name: frame.to_csv(name, index=False),
    "b.csv.gz": lambda frame, name: frame.to_csv(name, sep=";", decimal=",", lineterminator="\r\n"),
    "c.tsv": lambda frame, name: frame.to_csv(name, sep="\t", index=False),
    "d.parquet": lambda frame, name: frame.to_parquet(name),
    # The first pieces have no day above 12, so only a later one shows that the day comes first.
    "e.csv": lambda frame, name: frame.to_csv(name, index=False, date_format="%d/%m/%Y"),
}


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize("flags", ["", "--top 70 --reasons"])
def test_pieces_give_what_the_whole_file_does(cli, table, model, monkeypatch, name, flags):
    SAVED[name](table[0], name)
    whole = cli(f"predict {model} {name} --out whole.csv", flags)
    monkeypatch.setattr(streaming, "PIECE_SIZE", 3000)
    in_pieces = cli(f"predict {model} {name} --out pieces.csv", flags)
    assert (whole.code, in_pieces.out.replace("pieces", "whole")) == (0, whole.out)
    assert Path("pieces.csv").read_bytes() == Path("whole.csv").read_bytes()


def test_a_fault_late_in_a_file_is_named_by_its_row_and_nothing_is_written(
    cli, table, model, monkeypatch
):
    monkeypatch.setattr(streaming, "PIECE_SIZE", 3000)
    frame = table[0].assign(note="plain")
    totals = frame[["size", "count"]].sum().to_frame().T
    pd.concat([frame, totals]).to_csv("a.csv", index=False)
    assert "totals: data row 601" in cli(f"predict {model} a.csv --out out.csv").err
    Path("a.csv").write_text(frame.to_csv(index=False) + "1,2\n")
    assert "row 602 ('1,2') has 2 cells" in cli(f"predict {model} a.csv --out out.csv").err
    assert not Path("out.csv").exists()
    frame.assign(size=frame["size"].mask(frame.index == 500, "big")).to_csv("a.csv", index=False)
    assert "from data row 501 on" in cli(f"predict {model} a.csv --out out.csv").err


def with_commas_at_the_end(frame):
    late = frame["size"].astype(str).str.replace(".", ",").str[:4]
    return frame.assign(size=frame["size"].astype(str).mask(frame.index >= 550, late))


UNEVEN = {
    "a few late decimal commas": with_commas_at_the_end,
    "strays in one run": lambda f: f.assign(size=f["size"].astype(str).mask(f.index < 50, "big")),
    "too many strays": lambda f: f.assign(size=f["size"].astype(str).mask(f.index < 90, "big")),
    "a blank column": lambda f: f.assign(**{"": ""}),
    "a column filled late": lambda f: f.assign(**{"": np.where(f.index == 590, "seen", "")}),
    "totals above many empty rows": lambda f: pd.concat(
        [f, f[["size", "count"]].sum().to_frame().T, pd.DataFrame(index=range(4000))]
    ),
}


@pytest.mark.parametrize("case", UNEVEN)
def test_no_one_piece_decides_how_a_file_is_read(cli, table, model, monkeypatch, case):
    UNEVEN[case](table[0].assign(note="plain")).to_csv("a.csv", index=False)
    whole = cli(f"predict {model} a.csv --out whole.csv")
    monkeypatch.setattr(streaming, "PIECE_SIZE", 1000)
    in_pieces = cli(f"predict {model} a.csv --out pieces.csv")
    assert bool(whole.code) == bool(in_pieces.code) == case.startswith(("too many", "totals"))
    if whole.code:
        assert in_pieces.err == whole.err
    else:
        assert Path("pieces.csv").read_bytes() == Path("whole.csv").read_bytes()


def test_late_rows_settle_a_date_order_that_the_model_left_open(cli, table, monkeypatch):
    frame, marks = table
    found = pu_bench.fit_table(
        frame.assign(m=marks), "m", method="boosting", log=False, progress=False
    )
    found.save("model")
    frame.to_csv("a.csv", index=False, date_format="%d/%m/%Y")
    monkeypatch.setattr(streaming, "PIECE_SIZE", 3000)
    assert cli("predict model a.csv --out out.csv").code == 0
    scores = pd.read_csv("out.csv")["pu_probability"]
    assert np.allclose(scores, found.predict(frame)["pu_probability"])


@pytest.mark.slow
@pytest.mark.parametrize("method", ["boosting", "noise_stack"])
def test_scoring_loads_no_torch_mlflow_or_hydra(table, tmp_path, method):
    frame = table[0][["size", "count"]]
    found = pu_bench.fit_table(
        frame.assign(m=table[1]), "m", method=method, log=False, progress=False
    )
    found.save(tmp_path / "model")
    frame.to_csv(tmp_path / "a.csv", index=False)
    program = "import sys; from pu_bench.cli.main import main; "
    program += "main('predict model a.csv --out b.csv'.split()); "
    program += "print({'torch', 'mlflow', 'hydra'} & {*sys.modules})"
    said = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert said.splitlines() == ["Scored 600 rows: b.csv", "set()"]
    assert np.allclose(
        pd.read_csv(tmp_path / "b.csv")["pu_probability"], found.predict(frame)["pu_probability"]
    )
