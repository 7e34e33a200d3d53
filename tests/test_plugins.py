"""A researcher's own labelling, noise, metric, network and experiment, from outside the package."""

import hashlib
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import brier_score_loss
from sklearn.svm import LinearSVC

import pu_bench
from pu_bench.errors import InputError

PAPER = Path(__file__).parents[1] / "examples" / "paper"
RUN = "run -m --config-dir conf dataset=heart prior=known workers=0"
MINE = """
import numpy as np
from sklearn.linear_model import LogisticRegression

def older(X):
    return 1.0 * (X[:, 0] > 0)

def drop_first(s):
    s[s.argmax()] = False
    return s

def misses(y, prediction):
    return np.sum(y & ~prediction)

misses.higher_is_better = False

class Plain(LogisticRegression):
    def predict(self, X):
        return super().predict(X) * 1
"""


@pytest.fixture
def mine(cli, store, write):
    write("mine.py", MINE)
    for option, name in (
        ("labeling/older", "older"),
        ("noise/first", "drop_first"),
        ("method/plain", "Plain"),
    ):
        write(f"conf/{option}.yaml", f"_target_: mine.{name}")


def latest(name):
    return pd.read_csv(max(Path("outputs/sweeps").iterdir()) / name)


def test_each_labelling_crosses_with_each_noise_and_scenario(cli, mine):
    axes = "labeling=random,obvious,hard,feature,older noise=contaminate,instance noise.rate=0.2"
    reply = cli(
        RUN, axes, "labeling.scenario=single_set,case_control labeling.count=15 method=plain"
    )
    runs = pu_bench.load_runs()
    assert (reply.code, len(runs), runs["cell"].nunique()) == (0, 20, 20)
    assert (set(runs["data/labelled"]), set(runs["noise/wrong"])) == ({15}, {0.2})
    assert latest("summary.csv")["labeling"].nunique() == 5


def test_a_bias_is_the_strength_of_obvious_however_that_is_chosen(cli, mine):
    cli(RUN, "labeling.bias=0,2 method=plain")
    assert sorted(pu_bench.load_runs()["labeling"]) == ["obvious", "random"]
    for same in ("labeling=random,obvious", "labeling=random,obvious labeling.bias=2"):
        assert "2 reused, 0 to train" in cli(RUN, same, "method=plain").out
    assert "strength of labeling=obvious" in cli(RUN, "labeling=hard labeling.bias=2").err
    assert "not both" in cli(RUN, "labeling.count=5 labeling.frequency=0.1").err


def test_metrics_reach_the_runs_the_tables_the_plot_and_the_scores(cli, mine, store):
    metrics = "metrics=[brier,ece,precision_at_10,mine.misses] rank_by=misses save=[scores]"
    reply = cli(
        RUN, "method=plain,boosting noise.rate=0,0.2 seed=0,1 prior=fixed prior.value=0.45", metrics
    )
    assert "By misses, the best of 2 is boosting" in reply.out
    run = store.runs()[0]
    scores = pd.read_csv(store.backend.client.download_artifacts(run.run_id, "scores.csv", "."))
    y, top = scores["true_class"], scores.nlargest(10, "score")
    assert run.metrics["test/brier"] == pytest.approx(brier_score_loss(y, scores["probability"]))
    assert run.metrics["test/misses"] == (y > scores["prediction"]).sum()
    assert run.metrics["test/precision_at_10"] == pytest.approx(top["true_class"].mean(), abs=0.1)
    folder, runs = max(Path("outputs/sweeps").iterdir()), pu_bench.load_runs()
    assert latest("summary.csv")["misses_mean"].mean() == pytest.approx(runs["test/misses"].mean())
    assert r"misses $\downarrow$" in (folder / "summary.tex").read_text()
    assert (folder / "misses.png").exists()
    versus = latest("versus.csv").iloc[0]
    assert versus[["method", "rival", "wins", "losses"]].tolist() == ["plain", "boosting", 0, 2]
    assert versus["lead"] == pytest.approx(
        np.diff(runs.groupby("method")["test/misses"].mean()) * -1
    )


def test_an_edit_retrains_the_cells_that_it_touches_and_no_others(cli, mine, write):
    def plan(more=""):
        out = cli(RUN, "labeling=random,older noise=hide,first method=plain,boosting", more).out
        return next(line for line in out.splitlines() if line.startswith("Cells"))

    def edit(old, new):
        write("mine.py", Path("mine.py").read_text().replace(old, new))

    plan()
    for old, new in (("> 0)", "> -1)"), ("argmax()", "argmax() + 0"), ("X) * 1", "X) * 1 * 1")):
        edit(old, new)
        assert plan() == "Cells: 4 reused, 4 to train (4 whose code changed in mine)"
    assert "8 with no misses" in plan("metrics=[mine.misses,brier]")
    edit("np.sum", "np.mean")
    assert ("8 reused" in plan(), "8 reused" in plan("metrics=[brier]")) == (True, True)
    assert "8 whose metric misses changed" in plan("metrics=[mine.misses]")
    assert "8 reused" in plan("metrics=[mine.misses,brier]")
    assert "mixed code" not in (max(Path("outputs/sweeps").iterdir()) / "index.html").read_text()


def test_a_constant_or_a_helper_counts_only_for_the_cells_that_reach_it(cli, mine, write):
    write("helpers.py", "def above(x, at): return x > at\ndef unused(): return 1\n")
    source = MINE.replace("(X[:, 0] > 0)", "helpers.above(X[:, 0], AGE)")
    write("mine.py", "import helpers\nAGE = 0\n" + source)
    cli(sweep := f"{RUN} labeling=random,older method=plain")
    for file, old, new, trained in (
        ("mine.py", "AGE = 0", "AGE = -1", 1),
        ("helpers.py", "x > at", "x >= at", 1),
        ("helpers.py", "return 1", "return 2", 0),
        ("mine.py", "import helpers", "import helpers, math", 0),
        ("helpers.py", "def unused", "print(end='')\ndef unused", 2),  # it runs on every import
    ):
        write(file, Path(file).read_text().replace(old, new))
        assert f"{2 - trained} reused, {trained} to train" in cli(sweep).out


SMALL = """# @package _global_
{}
hydra: {{mode: MULTIRUN, sweeper: {{params: {{method: "plain,weighted_logistic", seed: "0,1"}}}}}}
"""


def test_a_report_mixes_no_versions_of_a_metric_and_keeps_no_old_table(cli, mine, write):
    write("conf/experiment/small.yaml", SMALL.format("metrics: [mine.misses]"))
    settings = "--config-dir conf experiment=small dataset=heart rank_by=misses"
    assert "By misses, the best of 2" in cli("run workers=0", settings).out
    assert Path("outputs/report/small_versus.csv").exists()
    assert "should be one of" in cli("report", settings, "baseline=plane").err
    assert "--config-dir" in cli("report").err
    write("mine.py", MINE.replace("np.sum", "100 * np.sum"))
    cli("run workers=0", settings, "method=plain")
    assert not Path("outputs/report/small_versus.csv").exists()
    out = cli("report", settings).out
    assert "2 runs measured by another version of misses" in out
    assert "the best of" not in out
    assert pu_bench.load_runs().groupby("method")["test/misses"].count().tolist() == [2, 0]


def test_an_experiment_that_is_tuned_by_its_own_metric_is_ranked_by_another(cli, mine, write):
    write("conf/experiment/small.yaml", SMALL.format("rank_by: f1"))
    settings = "--config-dir conf experiment=small dataset=heart tuning=labels tuning.trials=2"
    cli("run workers=0", settings, "method=forest,weighted_logistic seed=0")
    reply = cli("report", settings, "method=forest,weighted_logistic seed=0 rank_by=roc_auc")
    assert "By ROC-AUC, the best of 2" in reply.out


def test_a_metric_that_has_no_value_for_some_runs_is_allowed_and_said_to_lack(cli, mine, write):
    write("sure.py", "def hits(y, prediction): return 1 if all(y == prediction) else float('nan')")
    reply = cli(RUN, "method=boosting seed=0,1 metrics=[sure.hits]")
    assert "no value of hits in 2 finished runs" in " ".join(reply.out.split())


NETWORK = "import torch\nclass bad(torch.nn.Linear):\n  def __init__(self): super().__init__(13, 3)"
OBJECTIVE = """
from pu_bench.methods.neural import NeuralClassifier
from pu_bench.training.objectives import Objective
class Risk(Objective):
    def batch_loss({}): return {}
class bad(NeuralClassifier):
    outputs = {}
    def _objective(self, X, s, seed): return Risk(), dict(s=s)
"""


@pytest.mark.parametrize(
    ("group", "source", "cause"),
    [
        ("labeling", "def bad(features): ...", "needs the argument features"),
        ("labeling", "def bad(y): return y[:5]", "gave bool of shape (5,)"),
        ("labeling", "def bad(y): return y - 0.5", "but gave -0.5"),
        ("labeling", "def bad(y): return ~y", "gives a chance to 0 positives"),
        ("labeling", "def bad(X): return X[:, 99]", "raised IndexError"),
        ("noise", "def bad(s, truth): ...", "needs the argument truth"),
        ("noise", "def bad(s): return 0.5 * s", "True or False, but gave 0.5"),
        ("noise", "def bad(s): ...", "but gave None"),
        ("noise", "def bad(s): return s | True", "leaves no row unlabelled"),
        ("metrics", "def bad(y): return y[499]", "raised IndexError"),
        ("metrics", "def bad(y_true, y_pred): ...", "needs the argument y_true"),
        ("metrics", "def bad(y): return y", "one number, but gave shape"),
        ("metrics", "def bad(y): return float('nan')", "finite number"),
        ("model", NETWORK, "one logit a row"),
        ("method", OBJECTIVE.format("self, batch", "batch.scores.sum()", 1), "two tensors"),
        ("method", OBJECTIVE.format("self", "0", 1), "cannot take 1 arguments"),
        ("method", OBJECTIVE.format("self, batch", "0", 2), "reads 2 outputs, and its model has 1"),
        ("method", OBJECTIVE.format("self, batch", "batch.of('nope')", 1), "KeyError: 'nope'"),
        ("experiment", "def bad(table): ...", "needs the argument table"),
    ],
)
def test_a_faulty_plugin_is_refused_before_any_training(cli, store, write, group, source, cause):
    write("faulty.py", source)
    declared = (
        "experiment: {report: faulty.bad}" if group == "experiment" else "_target_: faulty.bad"
    )
    write(f"conf/{group}/bad.yaml", "# @package _global_\n" * (group == "experiment") + declared)
    reply = cli(RUN, "metrics=[faulty.bad]" if group == "metrics" else f"{group}=bad")
    assert (reply.code, store.runs()) == (2, [])
    assert cause in reply.err
    assert "(faulty.py, line" in reply.err


def test_a_metric_may_have_a_file_with_its_name_direction_and_arguments(cli, mine, write):
    write("costs.py", "def cost(y, prediction, *, each): return each * (y != prediction).mean()")
    write("conf/metric/bill.yaml", "{_target_: costs.cost, each: 50, higher_is_better: false}")
    assert "bill ↓" in cli(RUN, "method=plain rank_by=bill").out
    (run,) = pu_bench.load_runs().to_dict("records")
    assert run["test/bill"] == pytest.approx(50 * (1 - run["test/accuracy"]))
    write("conf/metric/bill.yaml", "{_target_: costs.cost, each: 9}")
    assert "whose metric bill changed" in cli(RUN, "method=plain metrics=[bill]").out
    assert "conf/metric/bill.yaml" in cli("export a.zip").out


def test_functions_plug_in_from_python(cli, store):
    def called(prediction):
        return prediction.mean()

    grid = {
        "dataset": "heart",
        "method": {"svm": LinearSVC()},
        "metrics": ["brier", called],
        "workers": 0,
    }
    grid |= {"labeling": {"old": lambda X: X[:, 0] > 0}, "labeling.count": 20, "rank_by": called}
    grid |= {"noise": {"few": lambda s, rate: s & (s.cumsum() > 20 * rate)}, "noise.rate": 0.25}
    (run,) = pu_bench.sweep(grid, progress=False).to_dict("records")
    assert (run["labeling"], run["noise"], run["data/labelled"]) == ("old", "few", 15)
    assert (run["test/called"], "test/brier" in run) == (run["test/predicted_positive"], False)
    with pytest.raises(InputError, match="method=svm has no predict_proba"):
        pu_bench.sweep(grid | {"rank_by": "brier", "force": True}, progress=False)


def test_tuning_follows_rank_by_and_refuses_what_labels_cannot_estimate(cli, mine):
    line = f"{RUN} method=weighted_logistic prior=fixed prior.value=0.45 tuning.trials=3"
    assert "cannot estimate ece" in cli(line, "tuning=labels rank_by=ece").err
    for more in ("", "rank_by=brier", "rank_by=mine.misses tuning=oracle"):
        assert "0 reused" in cli(line, "tuning=labels", more).out
    assert "1 with no brier" in cli(line, "tuning=labels rank_by=brier tuning.metric=null").out
    criteria = (
        pu_bench.load_runs()
        .fillna({"tuning.metric": ""})
        .set_index("tuning.metric")["tuning/criterion"]
    )
    assert criteria["misses"] <= -1 < criteria["brier"] < 0 < criteria[""]


class Heads(torch.nn.Module):
    def __init__(self, form):
        super().__init__()
        self.layer, self.form = torch.nn.Linear(2, 2), form

    def forward(self, x):
        both = self.layer(x)
        pair = both[:, 0], both[:, 1:]
        return {"columns": both, "tuple": pair, "dict": dict(zip("fe", pair, strict=True))}[
            self.form
        ]


def test_a_second_head_learns_the_chance_of_a_label():
    rng = np.random.default_rng(0)
    y = rng.random(1500) < 0.5
    X = np.c_[rng.normal(4 * y - 2), rng.normal(size=1500)]
    s = y & (rng.random(1500) < 1 / (1 + np.exp(-3 * X[:, 1])))
    settings = {"prior": 0.5, "random_state": 0, "lr": 0.05}
    fits = [
        pu_bench.make_estimator("lbe", model=lambda form=form: Heads(form), **settings).fit(X, s)
        for form in ("columns", "tuple", "dict")
    ]
    assert len({fit.decision_function(X).tobytes() for fit in fits}) == 1
    of_class, of_label = fits[0].weights_["module.layer.weight"]
    assert (of_class[0] > 2 * abs(of_class[1]), of_label[1] > 2 * abs(of_label[0])) == (True, True)
    for name, model in (
        ("nnpu", {"model": lambda: Heads("tuple")}),
        ("lbe", {"label_model": "mlp"}),
    ):
        assert pu_bench.make_estimator(name, **model, **settings).fit(X, s).score(X, y) > 0.8


@pytest.mark.slow
def test_the_example_paper_runs_resumes_reports_and_travels(cli, store, write):
    for file in PAPER.rglob("*.*"):
        if file.suffix in (".py", ".yaml"):
            write(str(file.relative_to(PAPER)), file.read_text())
    line = "--config-dir conf experiment=echoes dataset=heart,segment trainer.epochs=3 workers=0"
    assert "ranked by reading on 2 data sets" in cli("run", line).out
    runs = pu_bench.load_runs()
    means = runs.groupby(["dataset", "method"])["test/reading"].mean().unstack()
    versus = pd.read_csv("outputs/report/echoes_versus.csv").set_index("rival")
    leads = means.drop(columns="echo").sub(means["echo"], axis=0)
    assert versus["lead"].to_dict() == pytest.approx(leads.mean().to_dict(), abs=1e-4)
    assert versus["wins"].to_dict() == (leads > 1e-8).sum().to_dict()
    ranks = runs.groupby(["dataset", "labeling", "noise.rate", "seed"])["test/reading"].rank()
    board = pd.read_csv("outputs/report/echoes.csv").set_index("method")
    assert board["rank"].to_dict() == pytest.approx(
        ranks.groupby(runs["method"]).mean().to_dict(), abs=1e-4
    )
    assert {"random", "textbook"} < set(board)

    shutil.rmtree("outputs/report")
    assert "64 reused" in cli("run", line, "dry_run=true").out
    assert "ranked by the Brier score" in cli("report", line, "rank_by=brier").out
    assert Path("outputs/report/echoes_figure.png").exists()

    # Its objective draws random numbers and keeps state, and a cell still repeats by itself.
    last = runs.query("method == 'echo'").iloc[-1]
    cli(last["command"].removeprefix("pu-bench"), "force=true")
    again = pu_bench.load_runs().set_index("cell").loc[last["cell"]]
    assert (again["run_id"] != last["run_id"], again["test/brier"]) == (True, last["test/brier"])

    cli("export names.zip")
    cli("export code.zip --with-code")
    files = {str(f): f.read_bytes() for f in (*Path().glob("*.py"), *Path("conf").rglob("*.yaml"))}
    with zipfile.ZipFile("names.zip") as names, zipfile.ZipFile("code.zip") as code:
        listed = json.loads(names.read("manifest.json"))["files"]
        assert {name: own["sha256"] for name, own in listed.items()} == {
            name: hashlib.sha256(content).hexdigest() for name, content in files.items()
        }
        assert len(names.namelist()) == 2
        assert {name: code.read(f"code/{name}") for name in files} == files
        assert str(Path.cwd()).encode() not in code.read("runs.jsonl")
    write("echo.py", "raise SystemExit(9)")
    assert "edited since some of the runs were made: echo.py" in cli("export names.zip").err
    assert "None was unpacked or run" in cli("import code.zip output_dir=theirs").out
    assert "cannot include" in cli("export again.zip output_dir=theirs --with-code").err


@pytest.mark.parametrize(
    ("report", "file"), [("null", "few_summary"), ("pu_bench.report.toolkit.board", "few")]
)
def test_an_experiment_gets_a_summary_or_asks_for_a_board(cli, mine, write, report, file):
    axes = "{dataset: heart, method: 'plain,boosting', labeling: 'random,hard', seed: '0,1'}"
    write(
        "conf/experiment/few.yaml",
        f"# @package _global_\nexperiment: {{report: {report}}}\n"
        f"hydra: {{mode: MULTIRUN, sweeper: {{params: {axes}}}}}",
    )
    assert cli("run --config-dir conf experiment=few workers=0").code == 0
    before = pd.read_csv(f"outputs/report/{file}.csv")
    shutil.rmtree("outputs/report")
    assert cli("report --config-dir conf").code == 0
    pd.testing.assert_frame_equal(pd.read_csv(f"outputs/report/{file}.csv"), before)
    assert pd.read_csv("outputs/report/few_versus.csv")["method"].tolist() == ["plain"]


def test_a_report_with_no_place_for_the_labelling_gets_a_page_for_each(cli, store):
    line = "run experiment=priors dataset=heart prior=bbe seed=0 noise.rate=0 workers=0"
    assert cli(line, "labeling=random,hard").code == 0
    for name in ("random", "hard"):
        assert pd.read_csv(f"outputs/report/labeling={name}/priors_runs.csv")[
            "labeling"
        ].tolist() == [name]
