"""A file as people save it gives the clean file's values, or an error that names the cause."""

import io
import tracemalloc

import openpyxl
import pandas as pd
import pytest

from pu_bench.columns import files, formats
from pu_bench.columns.features import Featurizer
from pu_bench.columns.frames import origin
from pu_bench.columns.options import Notation, ReadOptions
from pu_bench.errors import InputError
from pu_bench.tables.marking import MarkSource, mark_table

CLEAN = """id,amount,city,since,client
007,1.5,Zürich,2024-01-13,yes
008,-1200.25,Oslo,2024-02-03,
009,,Oslo,2024-03-04,no
010,3,#Bern,,yes
"""
EXPECTED = pd.DataFrame(
    {
        "amount": [1.5, -1200.25, None, 3],
        "city": pd.Series(["zürich", "oslo", "oslo", "#bern"], dtype="category"),
        "since": pd.to_datetime(["2024-01-13", "2024-02-03", "2024-03-04", None], utc=True),
    }
)


def dates(pattern):
    return pd.Series([CLEAN]).str.replace(r"(\d{4})-(\d\d)-(\d\d)", pattern, regex=True)[0]


@pytest.fixture
def read(tmp_path):
    def call(content, name="cl[1].csv", positive=(), decimal=None, date_order=None, **options):
        (tmp_path / "cl1.csv").write_text("a decoy that the brackets would match")
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        frame = files.read(tmp_path / name, ReadOptions(**options), ["client"])
        return mark_table(
            frame, MarkSource("client", positive), Notation(decimal, date_order), [], {}
        )

    return call


def assert_clean(found):
    assert found.labelled.tolist() == [True, False, False, True]
    assert found.frame.iloc[:, 0].str.strip().tolist() == ["007", "008", "009", "010"]
    values = found.values.rename(columns=str.lower)
    pd.testing.assert_frame_equal(values, EXPECTED, check_dtype=False, check_categorical=False)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
        CLEAN.replace("-1200.25", '"$-1,200.25"').replace(",,Oslo", ",N/A,Oslo"),
        CLEAN.upper().replace("YES", "TRUE").replace(",", " , "),
        CLEAN.replace("\n", "\n\n").replace("009", ",,,,\n009"),
        "Clients in 2024\n\n" + CLEAN,
        "Clients in 2024,,,,\n,,,,\n" + CLEAN,
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("009", "   \n,-,-,,\n009"),
        CLEAN.replace("Zürich", "Zu\u0308rich").replace("1.5", "150%"),
        dates(r"\3/\2/\1"),
        dates(r"\2/\3/\1"),
    ],
)
def test_as_people_save_it(read, content):
    assert_clean(read(content))


def test_excel_and_parquet(read):
    frame = pd.read_csv(io.StringIO(CLEAN), dtype={"id": str}, parse_dates=["since"])
    assert_clean(read(frame.to_parquet(), "a.parquet"))
    workbook = io.BytesIO()
    with pd.ExcelWriter(workbook) as writer:
        pd.DataFrame({"notes": ["none"]}).to_excel(writer, sheet_name="About")
        frame.to_excel(writer, sheet_name="Old", index=False, startrow=2)
        frame.to_excel(writer, sheet_name="New", index=False)
    with pytest.raises(InputError, match=r"'Old', 'New'; pick one with sheet="):
        read(workbook.getvalue(), "a.xlsx")
    assert_clean(read(workbook.getvalue(), "a.xlsx", sheet="old"))


@pytest.mark.parametrize(
    ("content", "setting", "options"),
    [
        (CLEAN.encode("cp1252"), "encoding=", {"encoding": "cp1252"}),
        (CLEAN.encode("utf-16"), "encoding=", {"encoding": "utf-16"}),
        (CLEAN.replace(",", "~"), "separator=", {"separator": "~"}),
        (
            CLEAN.replace("yes", "member"),
            "'member', empty, 'no'.*positive=",
            {"positive": ["Member"]},
        ),
    ],
)
def test_what_is_ambiguous_names_the_setting_that_settles_it(read, content, setting, options):
    with pytest.raises(InputError, match=setting):
        read(content)
    assert_clean(read(content, **options))


def test_ambiguous_numbers_and_dates(read):
    content = "n;day;client\n1,200;01/02/2024;1\n7;03/04/2024;0\n"
    with pytest.raises(InputError, match=r"'1,200'.*decimal="):
        read(content)
    with pytest.raises(InputError, match=r"'01/02/2024'.*date_order="):
        read(content, decimal=",")
    values = read(content, decimal=",", date_order="dmy").values
    assert (values["n"][0], values["day"][0].month) == (1.2, 2)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "is empty"),
        (CLEAN.splitlines()[0], "a header and no rows"),
        (CLEAN.replace("city", "amount "), "repeats the column names 'amount'"),
        (CLEAN.replace("yes", "0"), "none of the 4 rows"),
        ("a,client\n1,1\n2,TRUE", "all of the 2 rows"),
        (CLEAN.replace("Zürich", "Zürich,CH"), "row 2 .* has 6 cells"),
        (CLEAN.replace(",,yes", ""), "row 5 .* has 3 cells"),
        (CLEAN + CLEAN.replace("\n", ",more\n") * 2, "has 6 cells, where the first has 5"),
        (CLEAN.replace("Zürich", '"Zürich').replace("#Bern", 'Bern"'), "stray quote in data row 1"),
        (CLEAN + "Total,-1195.75,,,\n", "row of totals"),
        ("a;client\n1.802;1\n950;0\n", "decimal="),
        (CLEAN.replace("client", "clients"), "no column 'client'. Did you mean 'clients'"),
    ],
)
def test_what_cannot_be_read_says_why(read, content, words):
    with pytest.raises(InputError, match=words):
        read(content)


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_ROWS", "MOST_COLUMNS", "MOST_CELLS"])
def test_the_limits(read, monkeypatch, limit):
    monkeypatch.setattr(formats, limit, 3)
    with pytest.raises(InputError, match="limit"):
        read(CLEAN)


def test_each_kind_of_column(read):
    rows = range(60)
    frame = pd.DataFrame(
        {
            "row": rows,
            "email": [f"a{n}@example.org" for n in rows],
            "salary": [30_000 + n**3 for n in rows],
            "zip": [f"0{n % 5}100" for n in rows],
            "note": [f"called on day {n}" for n in rows],
            "country": "NO",
            "client": [n % 2 for n in rows],
        }
    )
    kinds = read(frame.to_csv(index=False)).schema.kinds.values()
    assert " ".join(kinds) == "identifier identifier number category text constant label"


def test_apostrophes_stray_quotes_in_a_tsv_and_far_dates(read):
    assert len(read("note,client\n'til Monday,1\nb,0\nthe Jones',0\n").labelled) == 3
    assert len(read('note\tclient\n"Hi\t1\nb\t0\nbye"\t0\n').labelled) == 3
    values = read(CLEAN.replace("2024-01-13", "9999-12-31")).values
    assert Featurizer.of(values).transform(values).shape == (4, 11)


def workbook(far, sheet="Sheet", value="stray"):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [["x", "client"], *([n / 2, n % 2] for n in range(40))]:
        book.active.append(row)
    cell = (book[sheet] if sheet in book else book.create_sheet(sheet))[far]
    cell.value, cell.number_format = value, "0.00"
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize("far", ["XFD1048576", "XFD2", "ALL200000"])
def test_a_far_cell_is_refused_with_the_sheets_extent(read, far):
    with pytest.raises(InputError, match=f"up to {far}, the sheet 'Sheet' has .* the limits are"):
        read(workbook(far), "far.xlsx")


@pytest.mark.parametrize(
    ("far", "rows"),
    [(("XFD60000", "Notes"), 40), (("XFD60000", "Sheet", None), 40), (("ALL60000",), 41)],
)
def test_the_empty_cells_before_a_far_one_take_no_memory(read, far, rows):
    content = workbook(*far)
    tracemalloc.start()
    try:
        assert len(read(content, "far.xlsx").labelled) == rows
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


def test_a_header_of_a_million_separators_is_refused(read):
    with pytest.raises(InputError, match="1,000,002 columns"):
        read("client" + "," * 1_000_001 + "\n1,2\n")


def test_a_title_is_passed_over_where_the_label_holds_a_separator(tmp_path):
    (tmp_path / "a.csv").write_text('Clients\n\nx,"paid, in full"\n1,yes\n2,no\n')
    table = files.read(tmp_path / "a.csv", ReadOptions(), ["paid, in full"])
    assert (list(table), list(origin(table).notes)) == (
        ["x", "paid, in full"],
        ["2 rows above the header were skipped"],
    )


def test_a_failed_formula_is_empty_and_full_width_digits_are_digits(read):
    found = read("a,client\n#DIV/0!,1\n８６．５,0\n" + "1,0\n2,1\n" * 10).values["a"]
    assert found[:3].tolist() == pytest.approx([float("nan"), 86.5, 1], nan_ok=True)
