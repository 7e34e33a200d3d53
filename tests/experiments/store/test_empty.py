import sys

import pytest

from pu_bench.cli.main import may_need_a_new_store
from pu_bench.experiments.store import client, empty
from pu_bench.experiments.store.sqlite_tables import schema_revision
from pu_bench.experiments.store.tracking import Store


@pytest.mark.slow
@pytest.mark.parametrize("fails", [False, True])
def test_another_process_makes_the_store_or_else_this_one(
    empty_store, tmp_path, monkeypatch, fails
):
    monkeypatch.setattr(empty, "_makers", [])
    monkeypatch.setenv("PU_BENCH_CACHE", str(tmp_path / "cache"))
    if fails:
        monkeypatch.setattr(sys, "executable", "false")
    else:
        monkeypatch.setattr(client.ByClient, "client", None)
    empty.start_making()
    content, revision = empty.empty_store.__wrapped__()
    (tmp_path / "mlflow.db").write_bytes(content)
    assert revision == schema_revision(empty_store)
    assert Store(None, tmp_path).experiment_id == "1"
    monkeypatch.setattr(client.ByClient, "client", None)  # from then on it is only copied
    assert empty.empty_store.__wrapped__() == (content, revision)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("reproduce output_dir=new", True),
        ("run -m seed=0,1 output_dir=new", True),
        ("reproduce", False),
        ("run output_dir=new dry_run=true", False),
        ("run output_dir=new tracking.uri=other.db", False),
        ("run output_dir=new --help", False),
        ("report output_dir=new", False),
        ("", False),
    ],
)
def test_a_store_is_begun_only_where_one_is_missing(cli, store, line, expected):
    assert may_need_a_new_store(line.split()) == expected
