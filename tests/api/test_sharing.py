import base64
import json
import shlex
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import mlflow
import pandas as pd
import pytest

import pu_bench
from pu_bench.data.datasets import BUNDLE, heart
from pu_bench.errors import InputError
from pu_bench.experiments.store.archives import read_archive
from pu_bench.experiments.store.client import ByClient
from pu_bench.experiments.store.tracking import Store

SWEEP = "run -m dataset=heart method=nnpu,ramp noise.rate=0,0.2 trainer.epochs=2 workers=0"


@pytest.fixture
def theirs(tmp_path, empty_store):
    (tmp_path / "theirs").mkdir()
    shutil.copy(empty_store, tmp_path / "theirs")
    return Store(None, tmp_path / "theirs")


def rewrite(file, change):
    with zipfile.ZipFile(file) as archive:
        manifest, lines = archive.read("manifest.json"), archive.read("runs.jsonl").splitlines()
    runs = [json.loads(line) for line in lines]
    change(runs[-1])
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("manifest.json", manifest)
        archive.writestr("runs.jsonl", "\n".join(map(json.dumps, runs)))


@pytest.mark.parametrize("by_client", [False, True])
def test_runs_arrive_whole_once_and_are_reused(cli, store, theirs, monkeypatch, by_client):
    cli(SWEEP, "save=[scores,model,curves]")
    assert "Exported 4 runs" in cli("export runs.zip").out
    assert "Imported 0 runs" in cli("import runs.zip").out
    if by_client:
        backend = property(lambda store: ByClient(store.uri, (store.file.parent / "a").as_uri()))
        monkeypatch.setattr(Store, "backend", backend)
    assert "Imported 4 runs" in cli("import runs.zip output_dir=theirs").out
    assert "Imported 0 runs" in cli("import runs.zip output_dir=theirs").out
    paths = ["config.yaml", "scores.csv", "model/model.zip", "model/MLmodel"]
    for ours, copy in zip(
        *(sorted(s.runs(), key=lambda r: r.name) for s in (store, theirs)), strict=True
    ):
        ours, copy = store.whole(ours, paths), theirs.whole(copy, paths)
        assert (len(ours.files), len(ours.curves)) == (4, 9)
        for part in ("name", "params", "metrics", "curves", "files", "ended"):
            assert getattr(ours, part) == getattr(copy, part)
    assert "4 reused, 4 to train" in cli(SWEEP, "seed=0,1 output_dir=theirs").out


def test_a_report_comes_from_imported_runs(cli, store, theirs):
    narrow = "dataset=heart seed=0 noise.rate=0 method=upu noise=hide prior=known"
    cli("reproduce", narrow)
    cli("run dataset=heart seed=5")
    assert "Exported 1 runs" in cli("export runs.zip experiment=paper").out
    cli("import runs.zip output_dir=theirs")
    assert cli("report output_dir=theirs", narrow).code == 0
    assert (
        Path("theirs/report/table3.csv").read_text()
        == Path("outputs/report/table3.csv").read_text()
    )


def test_imported_runs_of_other_code_stand_until_forced(cli, store, theirs):
    cli(SWEEP)
    cli("export runs.zip")
    rewrite("runs.zip", lambda run: run["tags"].update(code="older"))
    cli("import runs.zip output_dir=theirs")
    reply = cli(SWEEP, "output_dir=theirs")
    assert "4 reused, 0 to train. 1 imported runs come from other code" in reply.out
    assert (reply.code, "not run" in reply.out, len(theirs.runs())) == (0, False, 4)
    assert "4 to train (4 forced)" in cli(SWEEP, "output_dir=theirs force=true").out


def test_a_new_method_is_ranked_among_the_imported_ones(cli, store, theirs, write):
    board = "run experiment=leaderboard dataset=heart noise.rate=0 seed=7 tuning.trials=2 workers=0"
    cli(board, "method=naive,weighted_logistic")
    cli("export board.zip")
    cli("import board.zip output_dir=theirs")
    mine = "_target_: sklearn.neighbors.KNeighborsClassifier\n_search_: {space: {p: [1]}}"
    write("conf/method/mine.yaml", mine)
    reply = cli(board, "--config-dir conf method=mine +method.n_neighbors=9 output_dir=theirs")
    assert "0 reused, 1 to train" in reply.out
    ranks = pd.read_csv("theirs/report/leaderboard.csv").set_index("method")["rank"].dropna()
    assert sorted(ranks.index) == ["mine", "naive", "weighted_logistic"]
    page = Path("theirs/report/index.html").read_text("utf-8")
    assert "board.zip" in page
    assert "A run trains on at most 2,000 rows." in page


def test_the_kept_board_is_small_and_holds_todays_cells(cells):
    file = Path(__file__).parents[2] / "results" / "leaderboard.zip"
    kept = {run.tags["cell"] for run in read_archive(file)}
    wanted = {cell.key for cell in cells("experiment=leaderboard dataset=chess noise.rate=0.2")}
    assert (wanted - kept, len(kept) // len(wanted)) == (set(), 17 * 3)
    assert file.stat().st_size < 5e6


@pytest.mark.parametrize(
    ("name", "narrowed"),
    [
        ("leaderboard_biased", "dataset=letter labeling=hard"),
        ("leaderboard_rare", "dataset=letter split.prior=0.01"),
        ("leaderboard_real", "dataset=kepler"),
    ],
)
def test_each_kept_track_holds_todays_cells_and_no_failure(cells, name, narrowed):
    runs = list(read_archive(Path(__file__).parents[2] / "results" / f"{name}.zip"))
    wanted = {cell.key for cell in cells(f"experiment={name} {narrowed} seed=1000")}
    assert wanted < {run.tags["cell"] for run in runs}
    assert {run.status for run in runs} == {"FINISHED"}


@pytest.mark.parametrize("status", ["FINISHED", "FAILED"])
def test_a_run_of_ones_own_wins_over_an_import_from_the_future(cli, store, theirs, status):
    line = "run dataset=heart trainer.epochs=2"
    cli(line)
    cli(line, "output_dir=theirs")
    cli("export runs.zip output_dir=theirs")

    def from_the_future(run):
        run.update(status=status, ended=run["ended"] + 3_600_000)
        run["tags"].update(code="theirs", data="theirs", source="theirs")

    rewrite("runs.zip", from_the_future)
    assert "Imported 1 runs" in cli("import runs.zip").out
    assert "1 reused" in cli(line).out
    for _ in range(2):
        own = [run.run_id for run in store.runs() if not run.is_imported]
        assert pu_bench.load_runs()[["run_id", "status"]].to_numpy().tolist() == [
            [own[-1], "finished"]
        ]
        cli(line, "force=true")


def test_a_forced_run_replaces_one_from_a_clock_that_was_ahead(cli, store, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("pu_bench.experiments.running.recording.now", lambda: 2**42)
        cli("run dataset=heart trainer.epochs=2")
    (first,) = pu_bench.load_runs()["run_id"]
    cli("run dataset=heart trainer.epochs=2 force=true")
    assert pu_bench.load_runs()["run_id"].tolist() != [first]


def test_an_impossible_run_that_was_imported_earlier_is_in_no_mean(cli, store, theirs):
    cli("run dataset=heart trainer.epochs=2 output_dir=theirs")
    (run,) = theirs.runs()
    edited = replace(run, metrics=run.metrics | {"test/f1": 7.5}, tags=run.tags | {"imported": "a"})
    store.log({"0" * 32: edited}, resume=False)
    (found,) = pu_bench.load_runs().to_dict("records")
    assert (found["status"], "test/f1 is 7.5" in found["error"]) == ("failed", True)


def test_overrides_select_runs(cli, store):
    cli(SWEEP)
    assert "Exported 2 runs" in cli("export a.zip noise.rate=0").out
    assert "Exported 1 runs" in cli("export a.zip noise.rate=0.2 method=ramp,mine").out
    assert "no run has the param metod" in cli("export a.zip metod=ramp").err
    assert "has no runs with seed=9" in cli("export a.zip seed=9").err
    assert "give the file first" in cli("export output_dir=outputs").err
    assert "is not an export" in cli("export outputs/mlflow.db").err


def test_an_export_takes_in_the_other_stores(cli, store, theirs):
    cli("run dataset=heart method=ramp trainer.epochs=2")
    cli("run dataset=heart method=nnpu trainer.epochs=3 output_dir=theirs")
    assert "Exported 2 runs" in cli("export a.zip tracking.also=[theirs/mlflow.db]").out
    lines = zipfile.Path("a.zip", "runs.jsonl").read_text().splitlines()
    assert [len(json.loads(line)["curves"]["train/risk"]) for line in lines] == [2, 3]


@pytest.mark.parametrize("file", ["nothing.zip", "."])
def test_import_names_a_file_that_is_not_there(cli, file):
    assert f"there is no file at {file}" in cli("import", file).err


def test_no_path_travels_and_the_file_is_found_by_its_name(cli, store, theirs, tmp_path, write):
    folder = tmp_path / ("a secret folder with a long name " * 4).strip()
    folder.mkdir()
    shutil.copy(BUNDLE / "heart_cleveland.csv", folder / "h.csv")
    write("conf/method/mine.yaml", "defaults: [ramp, _self_]")
    line = "run dataset=table dataset.label=disease method=mine"
    assert cli(line, [f"dataset.file='{folder}/h.csv'", f"--config-dir={tmp_path}/conf"]).code == 0
    cli("export runs.zip")
    text = zipfile.Path("runs.zip", "runs.jsonl").read_text()
    assert "secret" not in text
    assert tmp_path.name not in text
    cli("import runs.zip output_dir=theirs")
    shutil.move(folder / "h.csv", ".")
    command = theirs.runs()[0].tags["command"].removeprefix("pu-bench ")
    assert "1 reused" in cli(shlex.split(command), "output_dir=theirs").out


def test_two_files_of_one_name_are_not_merged(cli, store, tmp_path):
    table = pd.read_csv(BUNDLE / "heart_cleveland.csv")
    for rows in (200, 300):
        (tmp_path / str(rows)).mkdir()
        table[:rows].to_csv(f"{rows}/h.csv", index=False)
        cli(f"run dataset=table dataset.label=disease dataset.file={tmp_path}/{rows}/h.csv")
    assert "have one name" in cli("export runs.zip").err
    assert cli(f"export runs.zip dataset.file={tmp_path}/200/h.csv").code == 0


def test_two_files_of_a_method_with_one_name_are_not_merged(cli, store, write):
    write(
        "weighted.py",
        "from sklearn.svm import LinearSVC\n"
        "class Weighted(LinearSVC):\n"
        "    def __init__(self, weights=None):\n"
        "        super().__init__()\n"
        "        self.weights = weights",
    )
    write("conf/method/mine.yaml", "_target_: weighted.Weighted\nweights: null")
    line = "run -m --config-dir conf dataset=heart method=mine workers=0"
    assert cli(line, "method.weights=/a/w.pt,/b/w.pt").code == 0
    assert "/w.pt have one name" in cli("export runs.zip").err
    assert "Exported 1 runs" in cli("export runs.zip method.weights=/a/w.pt").out


@pytest.mark.parametrize(
    "change",
    [
        lambda run: run.update(run_id="../../up"),
        lambda run: run["files"].update({"../up.txt": ""}),
        lambda run: run["params"].update({"noise.rate": "much"}),
        lambda run: run["tags"].pop("cell"),
        lambda run: run.pop("metrics"),
        lambda run: run["metrics"].clear(),
        lambda run: run["metrics"].update({"test/accuracy": 7.5}),
        lambda run: run["metrics"].update({"test/roc_auc": float("nan")}),
        None,
    ],
)
def test_a_damaged_file_adds_nothing(cli, store, theirs, change):
    cli(SWEEP)
    cli("export runs.zip")
    if change:
        rewrite("runs.zip", change)
    else:
        Path("runs.zip").write_bytes(Path("runs.zip").read_bytes()[:-200])
    reply = cli("import runs.zip output_dir=theirs")
    assert (reply.code, reply.err.count("\n"), "is damaged" in reply.err) == (2, 1, True)
    assert theirs.runs() == []


def test_an_imported_model_builds_no_class_of_its_authors_unasked(cli, store, theirs, write):
    write("my.py", "from sklearn.svm import LinearSVC\nclass Mine(LinearSVC): pass")
    write("conf/method/mine.yaml", "_target_: my.Mine")
    cli("run --config-dir conf dataset=heart method=mine save=[model]")
    own = store.backend.client.download_artifacts(store.runs()[0].run_id, "model")
    expected = mlflow.pyfunc.load_model(own).predict(heart().X)
    cli("export runs.zip")
    other_loader = base64.b64encode(b"flavors: {python_function: {loader_module: my}}").decode()
    rewrite("runs.zip", lambda run: run["files"].update({"model/MLmodel": other_loader}))
    cli("import runs.zip output_dir=theirs")
    model = theirs.backend.client.download_artifacts(theirs.runs()[0].run_id, "model")
    with pytest.raises(InputError, match=r"holds my\.Mine"):
        mlflow.pyfunc.load_model(model)
    trusted = mlflow.pyfunc.load_model(model, model_config={"trusted": ["my.Mine"]})
    pd.testing.assert_frame_equal(trusted.predict(heart().X), expected)
    assert pu_bench.load_runs("theirs")["method"].tolist() == ["mine"]


def test_a_large_export_is_read_where_it_is_kept_until_the_ui_is_opened(cli, store, monkeypatch):
    monkeypatch.setattr("pu_bench.experiments.store.kept.FEWEST_RUNS", 2)
    monkeypatch.setattr("pu_bench.api.views.serve", lambda *_: None)
    sweep = "run -m dataset=heart method=nnpu,ramp prior=bbe trainer.epochs=2 workers=0"
    cli(sweep)
    cli("export runs.zip")
    assert "theirs/imported" in cli("import runs.zip output_dir=theirs").out
    assert not Path("theirs/mlflow.db").exists()
    assert "Imported 0 runs" in cli("import runs.zip output_dir=theirs").out
    (next(Path("theirs/imported").iterdir()) / ".DS_Store").write_text("icons")
    assert "2 reused" in cli(sweep, "output_dir=theirs").out
    assert "2 reused" in cli(sweep, "output_dir=third tracking.uri=theirs/mlflow.db").out
    assert cli("export again.zip output_dir=theirs").code == 0
    curves = [
        [run.curves for run in read_archive(Path(name))] for name in ("runs.zip", "again.zip")
    ]
    assert curves[0] == curves[1]

    before = pu_bench.load_runs("theirs").set_index("cell").sort_index()
    cli("ui output_dir=theirs")
    assert list(Path("theirs/imported").iterdir()) == []
    assert len(Store(None, Path("theirs").absolute()).backend.search("tags.cell LIKE '%'")) == 2
    after = pu_bench.load_runs("theirs").set_index("cell").sort_index()
    pd.testing.assert_frame_equal(before, after, check_like=True)
