"""What a user of the first release may have written, from its manual."""

import json
import shlex
import shutil
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from mlflow import MlflowClient
from sklearn.base import clone
from sklearn.datasets import dump_svmlight_file

import pu_bench
from pu_bench.checks import NonNegative
from pu_bench.data.datasets import Dataset
from pu_bench.errors import FallbackWarning, InputError, NoSignalWarning, OneClassWarning
from pu_bench.methods.base import PUClassifier, UsesPrior, with_parameters
from pu_bench.methods.neural import NeuralClassifier
from pu_bench.training.objectives import Batch, Objective

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def type_in(cli, store):
    def call(line):
        reply = cli(shlex.split(line))
        assert reply.code == 0, reply.err
        return reply.out

    return call


def test_the_functions(blobs):
    X, s, y = blobs
    assert len(set(pu_bench.list_methods())) >= 21
    for method in ("bbe", "corrected", "dedpul", "elkan_noto", "km2", "tice"):
        prior = pu_bench.estimate_prior(X, s, method, scenario="single_set", random_state=0)
        assert prior == pytest.approx(y.mean(), abs=0.15), method
    found = pu_bench.estimate_noise(X, s, scenario="single_set", random_state=0)
    assert found.estimable
    assert found.prior_interval[0] <= found.prior <= found.prior_interval[1]
    assert found.noise_rate_interval[0] <= found.noise_rate <= found.noise_rate_interval[1]
    model = pu_bench.make_estimator("ramp", loss=lambda z: (-z).sigmoid(), random_state=0).fit(X, s)
    for name in ("accuracy", "f1", "lee_liu", "precision", "pu_auc", "recall"):
        scorer = pu_bench.make_scorer(name, prior=0.5, noise_rate=0.0, scenario="single_set")
        assert scorer(model, X, s) > 0.7, name


@pytest.mark.parametrize(
    ("name", "attributes"),
    [
        ("nnpu", "prior_ risk_by_epoch_"),
        ("two_step", "reliable_negatives_ used_fallback_"),
        ("elkan_noto", "label_frequency_"),
        ("weighted_logistic", "costs_"),
        ("noise_aware", "noise_rate_ estimate_ chosen_ wrong_label_probability_"),
    ],
)
def test_the_fitted_attributes(blobs, name, attributes):
    model = pu_bench.make_estimator(name, random_state=0).fit(*blobs[:2])
    assert set(attributes.split()) <= set(dir(model))


def test_the_errors_and_warnings(blobs):
    assert issubclass(InputError, ValueError)
    assert issubclass(FallbackWarning, UserWarning)
    with pytest.raises(InputError):
        pu_bench.make_estimator("no such method")
    with pytest.warns(NoSignalWarning):
        pu_bench.estimate_noise(np.random.default_rng(0).random((400, 2)), blobs[1], random_state=0)


@with_parameters
class Centroid(UsesPrior):
    shift: NonNegative = 0.0

    def _fit(self, X, s, seed):
        self.direction_ = X[s].mean(axis=0) - X.mean(axis=0)
        share = self._pu_data(X, s, seed)["prior"]
        self.cut_ = np.quantile(X @ self.direction_, 1 - share) + self.shift

    def _scores(self, X):
        return X @ self.direction_ - self.cut_


class MatchThePrior(Objective):
    def batch_loss(self, batch: Batch):
        f, prior = batch.scores.sigmoid(), batch.data["prior"]
        risk = batch.mean(1 - f, "labelled") + (batch.mean(f, "population") - prior).abs()
        return risk, risk


@with_parameters
class Matching(NeuralClassifier, UsesPrior):
    def _objective(self, X, s, seed):
        return MatchThePrior(), self._pu_data(X, s, seed)


def test_subclasses_of_the_base_classes(blobs):
    X, s, y = blobs
    for model in (Centroid(), Matching(lr=0.1, random_state=0)):
        assert isinstance(model, PUClassifier)
        with warnings.catch_warnings(action="error"):
            assert clone(model).fit(X, s).score(X, y) > 0.9
    with pytest.warns(OneClassWarning):
        Centroid(shift=1000).fit(X, s)
    with pytest.raises(InputError, match="shift"):
        Centroid(shift=-1).fit(X, s)


def two_blobs(*, gap, seed):
    y = np.arange(300) % 2 == 0
    return Dataset(np.random.default_rng(seed).normal(size=(300, 2)) + gap * y[:, None], y)


def test_own_yaml_files_and_the_names_in_mlflow(type_in, write):
    write(
        "conf/dataset/mine.yaml",
        f"_target_: {__name__}.two_blobs\ngap: 4\npreprocess: standardize\n"
        "suggests: {batch_size: 32, C: 1.0}",
    )
    write(
        "conf/method/matching.yaml",
        f"defaults: [shared/network@_here_, _self_]\n_target_: {__name__}.Matching",
    )
    write("conf/method/mine.yaml", "defaults: [ramp, _self_]\nloss: {_target_: mine.bent}")
    write("mine.py", "def bent(z, tau):\n    return ((1 - z).relu() / tau).tanh()")
    type_in("run -m --config-dir conf dataset=mine method=matching,mine trainer.epochs=3 workers=0")

    (folder,) = Path("outputs/sweeps").iterdir()
    tables = [f"{n}.{kind}" for n in ("summary", "differences") for kind in ("csv", "md", "tex")]
    assert {"runs.csv", *tables} <= {path.name for path in folder.iterdir()}
    client = MlflowClient(f"sqlite:///{Path('outputs/mlflow.db').absolute()}")
    experiment = client.get_experiment_by_name("pu-bench").experiment_id
    (run,) = client.search_runs(
        [experiment], 'params.method = "mine" and params.`noise.rate` = "0.0"'
    )
    assert {"dataset", "method", "noise", "prior", "seed"} <= set(run.data.params)
    metrics = """test/accuracy test/balanced_accuracy test/precision test/recall test/f1
        test/roc_auc test/pr_auc test/predicted_positive prior/used prior/true noise/rate
        noise/wrong train/risk train/risk_rises train/seconds"""
    assert set(metrics.split()) <= set(run.data.metrics)
    tags = "command config versions device sweep cell data code modules"
    assert set(tags.split()) <= set(run.data.tags)
    assert len(client.get_metric_history(run.info.run_id, "train/risk")) == 3


SETTINGS = [
    "dataset=synthetic dataset.separation=3 dataset.preprocess=none device=cpu force=true workers=0",
    "dataset=digits dataset.positive=[0,2] model=cnn model.channels=4 model.hidden=8",
    "dataset=breast_cancer model=linear noise=contaminate,hide noise.rate=0.2",
    "noise=instance noise.focus=1 noise.rate=0.2 labeling.bias=1",
    "noise=subgroup noise.share=0.5 noise.rate=0.1 labeling.frequency=0.3",
    "labeling.scenario=case_control split.test_size=0.2 split.validation_size=0.2",
    "prior=bbe,corrected,dedpul,elkan_noto,km2,known,tice prior.offset=0.05",
    "prior=fixed prior.value=0.4",
    "prior=bbe prior.C=0.1 seed=range(0,2) method=nnpu,ramp baseline=ramp",
    "method=glob(*)",
    "method.loss=logistic,sigmoid,savage,gce,ramp,ramp_printed,trunc_logistic",
    "method.risk=unbiased,non_negative,kiryo +method.beta=0.1 +method.gamma=0.5",
    "method=trunc_logistic method.tau=3 method.pseudo_labels=1 method.consistency=10",
    "trainer.optimizer=adam trainer.schedule=constant,step,cosine,restarts trainer.patience=5",
    "trainer.epochs=2 trainer.lr=0.1 trainer.batch_size=8 trainer.momentum=0 trainer.weight_decay=0",
    "trainer.precision=bfloat16 \"output_dir='run (v2)'\" tracking.uri=other.db",
    "method=two_step method.step1=spy,rocchio,naive_bayes,one_dnf"
    " method.step2=svm,svm_iterative,svm_select,em",
    "method=two_step,elkan_noto method.estimator=linear_svm,rbf_svm,logistic",
    "method=elkan_noto method.estimator={_target_:sklearn.naive_bayes.GaussianNB}",
    "dataset=svmlight dataset.files=[a,b] dataset.labelled=c dataset.positive=1"
    " dataset.preprocess=none",
    "dataset=table dataset.file=t.csv dataset.label=y dataset.positive=1 dataset.ignore=[x0]"
    " dataset.encoding=utf-8 \"dataset.separator=','\" dataset.decimal=. dataset.date_order=dmy"
    " dataset.header_row=1 dataset.sheet=null",
    "hydra/launcher=joblib hydra.launcher.n_jobs=2 seed=0,1",
    "hydra/launcher=submitit_slurm hydra.launcher.partition=main hydra.launcher.timeout_min=30",
    *(
        f"experiment={name} dataset=heart seed=0"
        for name in ("paper", "survey", "priors", "robustness", "leaderboard")
    ),
]


@pytest.mark.parametrize("settings", SETTINGS)
def test_the_settings_are_planned(type_in, blobs, settings):
    X, _, y = blobs
    for name, rows in {"a": slice(200), "b": slice(200, None), "c": y}.items():
        dump_svmlight_file(X[rows], y[rows].astype(int), name)
    pd.DataFrame({"x0": X[:, 0], "x1": X[:, 1], "y": y.astype(int)}).to_csv("t.csv", index=False)
    assert "\ntrain " in type_in(f"run -m {settings} dry_run=true")


@pytest.mark.parametrize(
    ("line", "printed"),
    [
        ("list", "noise_aware"),
        ("run --help", "labeling"),
        ("run --hydra-help", "--multirun"),
        ("run --cfg job --resolve --package trainer", "batch_size: 64"),
        ("run --info defaults", "method/nnpu"),
        ("run --cfg job experiment=kiryo2017", "experiment"),
        ("run --cfg job dataset=cifar10 dataset.negative=[2] dataset.root=here", "root: here"),
        ("run --cfg job dataset=mnist_full dataset.download=false", "download: false"),
        ("run --cfg job dataset=fashion_mnist dataset.positive=[3]", "- 3"),
        ("run --cfg job dataset=newsgroups dataset.positive=[comp,sci]", "- sci"),
        ("run --cfg job tracking.also=[laptop/mlflow.db]", "- laptop/mlflow.db"),
        ("run --cfg hydra hydra/sweeper=optuna hydra.sweeper.n_trials=3", "n_trials: 3"),
        ("reproduce --cfg job", "extras"),
        ("ui --help", "--port"),
    ],
)
def test_the_commands_that_only_print(type_in, line, printed):
    assert printed in type_in(line)


def test_every_flag_of_fit_and_predict(type_in):
    shutil.copy(EXAMPLES / "new.csv", ".")
    pd.read_csv(EXAMPLES / "customers.csv", dtype=str)[:400].to_excel("in.xlsx", index=False)
    type_in(
        "fit in.xlsx --label is_client --positive yes --out model --ignore visits --seed 1"
        " --group customer_id --kind employees=number --method weighted_logistic --prior 0.25"
        " --overwrite --tracking-uri outputs/mlflow.db --sheet Sheet1 --header-row 1"
    )
    type_in(
        "predict model new.csv --out scores.csv --overwrite --encoding utf-8 --separator ,"
        " --decimal . --date-order dmy"
    )
    for name, columns in {
        "scores.csv": {"pu_probability", "pu_prediction"},
        "model/scores.csv": {"pu_probability", "pu_prediction"},
        "model/candidates.csv": {"pu_row", "pu_hidden_positive"},
        "model/doubtful_marks.csv": {"pu_wrong_mark"},
    }.items():
        assert columns <= set(pd.read_csv(name))
    summary = json.loads(Path("model/summary.json").read_text())
    assert {"rows", "labelled", "prior", "noise_rate", "method"} <= set(summary)
    assert Path("model/report.html").exists()
