"""Every format gives the cells that a plain CSV file does."""

import csv
import gzip
import io
import json
import re
import tracemalloc
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pu_bench.columns import files, formats
from pu_bench.columns.cells import stripped
from pu_bench.columns.frames import find_column, origin
from pu_bench.columns.options import Notation, ReadOptions
from pu_bench.columns.schema import Schema
from pu_bench.errors import InputError

FRAME = pd.DataFrame(
    {
        "code": [f"0{n % 4}1" for n in range(30)],
        "depth": np.random.default_rng(0).normal(size=30).round(4),
        "place": ['the "old" mill', "Zürich", "a, b"] * 10,
        "seen": [1, 0, 0] * 10,
    }
)
CELLS, PLAIN = FRAME.astype(str), ReadOptions()


def kinds(table):
    return Schema.infer(table, Notation(), {}).kinds


def packed(text):
    return gzip.compress(text.encode())


@pytest.fixture
def read(tmp_path):
    def call(name, content, names=("seen",), **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return files.read(tmp_path / name, ReadOptions(**options), names)

    return call


@pytest.mark.parametrize("names", [["seen"], []])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv.gz", packed(FRAME.to_csv(index=False))),
        ("a.TSV.GZ", packed(FRAME.to_csv(index=False, sep="\t"))),
        ("a.json", FRAME.to_json(orient="records")),
        ("a.json", FRAME.to_json()),
        ("a.json", json.dumps([list(FRAME), *FRAME.to_numpy().tolist()])),
        ("a.jsonl", FRAME.to_json(orient="records", lines=True)),
        ("a.ndjson.gz", packed(FRAME.to_json(orient="records", lines=True, force_ascii=False))),
        ("a.csv", "Survey of 2024, in part\n\n" + FRAME.to_csv(index=False, sep=";")),
        ("a.csv", "Survey,,,\nSaved:,today,,\n,,,\n" + FRAME.to_csv(index=False)),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_the_same_cells(read, name, content, names):
    pd.testing.assert_frame_equal(read(name, content, names), CELLS)


def test_a_null_or_absent_key_is_an_empty_cell(read):
    table = read("a.jsonl", '{"x": 3, "seen": true}\n{"x": null, "seen": false}\n{"seen": false}\n')
    assert table["x"].tolist() == ["3", "", ""]
    assert table["seen"].str.lower().tolist() == ["true", "false", "false"]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv.gz", "x,seen\n1,1\n", "cannot be unpacked"),
        ("a.csv.gz", packed(FRAME.to_csv())[:-30], "cannot be unpacked"),
        ("a.xlsx.gz", packed("x"), r"\.xlsx\.gz is not read"),
        ("a.json", '{"seen": 1}\n{"seen": 0}\n', "a .jsonl file one object on each line"),
        ("a.json", "7", "cannot be read as a table"),
        ("a.csv", "id,seen\n1,0,5\n2,1,6\n3,1,7\n", "has 3 cells, where the first has 2"),
        ("a.csv", "x,seen\n1,0\n".encode("utf-16-le"), "encoding="),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_says_why(read, name, content, words):
    with pytest.raises(InputError, match=words):
        read(name, content)


def test_a_small_file_cannot_unpack_past_the_limit(read, monkeypatch):
    monkeypatch.setattr(formats, "MOST_BYTES", 1000)
    with pytest.raises(InputError, match=r"over the limit .* once unpacked"):
        read("a.csv.gz", packed("x,seen\n" + "1,0\n" * 1000))


@pytest.mark.parametrize("separator", [" ", "\t", ","])
@pytest.mark.parametrize("style", ["{}", "site {}"])
def test_row_names_from_r_are_kept_and_left_out(read, separator, style):
    names = [style.format(n * n + 1) for n in range(30)]
    text = FRAME.set_axis(names).to_csv(
        sep=separator, index_label=False, quoting=csv.QUOTE_NONNUMERIC
    )
    table = read("a.txt", text.replace('""', '\\"'))
    pd.testing.assert_frame_equal(table.iloc[:, 1:], CELLS)
    assert (table["column 1"].tolist(), kinds(table)["column 1"]) == (names, "identifier")


def test_a_separator_that_ends_each_row_is_no_sign_of_row_names(read):
    table = read("a.csv", "x,seen\n1,0,\n2,1,\n3,1,\n")
    assert table.to_dict("list") == {"x": ["1", "2", "3"], "seen": ["0", "1", "1"]}


def test_unquoted_row_names(read):
    table = read("a.tsv", "x\tseen\nTP53\t2.5\t1\nBRCA1\t3.5\t0\n")
    assert table.to_numpy().tolist() == [["TP53", "2.5", "1"], ["BRCA1", "3.5", "0"]]
    assert list(table) == ["column 1", "x", "seen"]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_no_header(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    (FRAME.to_csv if suffix == ".csv" else FRAME.to_excel)(path, header=False, index=False)
    for names in (["4"], ["column 4"], []):
        with pytest.raises(InputError, match="no_header=True"):
            files.read(path, PLAIN, names)
        table = files.read(path, ReadOptions(no_header=True), names)
        assert table.to_numpy().tolist() == CELLS.to_numpy().tolist()
        assert (find_column(table, "4", "the label"), origin(table).notes) == ("column 4", ())
        assert kinds(table)["column 2"] == "number"


def test_no_header_with_decimal_commas(read):
    table = read("a.csv", "1,5;2,5\n3;4,5\n5,5;6\n7,5;8,5\n", no_header=True)
    assert table["column 1"].tolist() == ["1,5", "3", "5,5", "7,5"]


def test_a_workbooks_title_is_skipped_with_no_name_to_go_by(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as writer:
        FRAME.to_excel(writer, index=False, startrow=2)
        writer.sheets["Sheet1"]["A1"] = "Survey"
    pd.testing.assert_frame_equal(files.read(tmp_path / "a.xlsx", PLAIN, []), CELLS)


def test_names_that_differ_by_case(read):
    table = read("a.csv", "Ab,ab,seen\n1,2,1\n3,4,0\n")
    schema = Schema({"ab": "number", "Ab": "number"}, Notation())
    assert schema.parse(table)[0].to_dict("list") == {"ab": [2, 4], "Ab": [1, 3]}
    with pytest.raises(InputError, match="'Ab', 'ab', and 'AB' could be any"):
        find_column(table, "AB", "a column")
    with pytest.raises(InputError, match="lacks the model's columns 'ab'"):
        schema.parse(read("b.csv", "Ab,seen\n1,1\n"))


def test_a_long_id_keeps_its_digits_beside_a_null(read):
    rows = [{"id": 9007199254740993, "seen": 1}, {"id": None, "seen": 0}]
    assert read("a.json", json.dumps(rows))["id"].tolist() == ["9007199254740993", ""]
    content = pd.DataFrame(rows, dtype="Int64").to_parquet()
    assert stripped(read("a.parquet", content)["id"]).to_pylist() == ["9007199254740993", ""]


def test_a_formula_needs_its_stored_value(read):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in (["x", "twice", "seen"], [1, "=2*A2", 1], [2, None, 0]):
        book.active.append(row)
    book.save(content)
    with pytest.raises(InputError, match="the formula in B2 has no stored value"):
        read("a.xlsx", content.getvalue())
    with zipfile.ZipFile(content) as source, zipfile.ZipFile(saved := io.BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(
                name, re.sub(rb"</f><v ?(/>|></v>)", b"</f><v>2</v>", source.read(name))
            )
    assert read("a.xlsx", saved.getvalue())["twice"].tolist() == ["2", ""]


@pytest.mark.parametrize("length", [3_000_000, 40_000_000])
def test_a_vast_cell_is_refused_for_its_length(read, length):
    with pytest.raises(
        InputError, match=r"3,000,000 characters long|a row is over [\d,]+ bytes long"
    ):
        read("a.csv", f"x,seen\n{'a' * length},1\nb,0\n")


def test_a_file_that_would_take_gigabytes_is_refused_in_little_memory(read, monkeypatch):
    monkeypatch.setattr(formats, "MOST_BYTES", 50_000_000)
    monkeypatch.setattr(formats, "MOST_CELLS", 1_000_000)
    long_texts = pa.DictionaryArray.from_arrays(np.zeros(50_000, int), ["a" * 10_000])
    pq.write_table(pa.table({"seen": long_texts}), parquet := io.BytesIO(), store_schema=False)
    pq.write_table(pa.table({"seen": long_texts}), categories := io.BytesIO())
    contents = {
        "b.parquet": categories.getvalue(),
        "a.parquet": parquet.getvalue(),
        "a.jsonl": "".join(f'{{"seen": 1, "k{n}": 1}}\n' for n in range(20_000)),
        "a.csv.gz": packed("seen" + ",a" * 99 + "\n" + ("1," * 99 + "1\n") * 200_000),
    }
    tracemalloc.start()
    try:
        for name, content in contents.items():
            with pytest.raises(InputError, match="limit"):
                read(name, content)
        assert tracemalloc.get_traced_memory()[1] < 80e6
    finally:
        tracemalloc.stop()
