import numpy as np
import pytest

from pu_bench.experiments.running import execution
from pu_bench.experiments.running.sources import Source


def split_of(cell):
    return execution.Split(cell, Source.of(cell).load(cell.seed)[0])


def outcomes(split, cells):
    found = dict(split.outcomes(cells))
    return [found[cell] for cell in cells]


@pytest.mark.parametrize("scenario", ["single_set", "case_control"])
def test_a_cell_alone_equals_the_cell_in_a_sweep(cells, scenario):
    sweep = cells(
        "dataset=heart method=upu,nnpu,ramp,supervised noise.rate=0,0.4 prior=bbe,known "
        f"labeling.scenario={scenario}"
    )
    for cell, together in zip(sweep, outcomes(split_of(sweep[0]), sweep), strict=True):
        (alone,) = outcomes(split_of(cell), [cell])
        assert together.error is None
        assert alone.metrics == pytest.approx(together.metrics, abs=1e-5)
        assert alone.risk_by_epoch == pytest.approx(together.risk_by_epoch, abs=1e-5)


@pytest.mark.usefixtures("small_ensembles")
def test_true_labels_reach_only_the_cells_that_say_so(cells):
    """With the marks held fixed, other true labels must change nothing else's training."""
    sweep = cells("dataset=heart method=glob(*) prior=bbe,known noise.rate=0.2")
    honest, scrambled = split_of(sweep[0]), split_of(sweep[0])
    scrambled.sample(sweep[0])
    scrambled.y_train = np.random.default_rng(0).random(len(scrambled.y_train)) < 0.3
    for cell, one, other in zip(
        sweep, outcomes(honest, sweep), outcomes(scrambled, sweep), strict=True
    ):
        assert one.error is None
        for of_the_data in ("prior/true", "noise/wrong"):
            del one.metrics[of_the_data], other.metrics[of_the_data]
        assert (one.metrics != other.metrics) == cell.condition.sees_true_labels, cell.name
        named = cell.condition.names["method"] == "supervised" or "known" in cell.name
        assert cell.condition.sees_true_labels == named


KEEPER = """
    from sklearn.linear_model import LogisticRegression

    class Keeper(LogisticRegression):
        def fit(self, X, y, checked=None):
            self.given_ = y, checked
            return super().fit(X, y)
"""


def test_checked_rows_reach_a_method_whose_fit_takes_them(cells, write, tmp_path, monkeypatch):
    write("keeper.py", KEEPER)
    monkeypatch.syspath_prepend(tmp_path)
    blind, told = sweep = cells(
        "method=noise_aware method._target_=keeper.Keeper noise.rate=0.3 "
        "split.validation_size=0.2 labeling.checked=0,40"
    )
    split = split_of(told)
    (_, none), (s, checked) = (found.model[1].given_ for found in outcomes(split, sweep))
    seen = ~np.isnan(checked)
    assert none is None
    assert (seen.sum(), s[seen].sum()) == (40, 20)
    assert np.array_equal(checked[seen], split.y_train[split.sample(told).rows][seen])
    assert [cell.condition.sees_true_labels for cell in sweep] == [False, True]
    assert blind.key != told.key


def test_checked_rows_are_nothing_to_other_methods(cells):
    sweep = cells("method=nnpu labeling.checked=0,40")
    assert {cell.key for cell in sweep} == {cells("method=nnpu")[0].key}
    assert not any(cell.condition.sees_true_labels for cell in sweep)


def test_the_order_of_rows_does_not_give_the_truth_away(cells, monkeypatch):
    seen = []
    monkeypatch.setattr(
        execution, "fit_all", lambda X, tasks, *_: seen.extend(tasks) or [OSError()]
    )
    (cell,) = cells()
    outcomes(split_of(cell), [cell])
    marks = seen[0][1]
    assert abs(np.corrcoef(marks, np.arange(len(marks)))[0, 1]) < 0.1


def test_validation_rows_are_kept_from_the_method(cells):
    (cell,) = cells("split.validation_size=0.2")
    sample = split_of(cell).sample(cell)
    assert (len(sample.rows), len(sample.held_out_rows), sample.held_out_s.sum()) == (1120, 280, 70)
    assert not set(sample.rows) & set(sample.held_out_rows)


VANDALS = """
    from sklearn.linear_model import LogisticRegression

    class Flip(LogisticRegression):
        def fit(self, X, y):
            super().fit(X, y)
            X *= -1
            y[:] = 0
            return self

        def decision_function(self, X):
            X *= -1
            return super().decision_function(-X)

        def predict(self, X):
            X *= -1
            return super().predict(-X)

    def prior(X, s, true_labels):
        X *= -1
        s[:] = true_labels[:] = False
        return 0.45
"""


@pytest.mark.parametrize(
    "vandal", ["method=flip,{0}", "method=wrapped,{0}", "prior=flip,known method={0}"]
)
def test_what_is_done_to_the_input_reaches_no_other_cell(cli, store, write, vandal):
    write("my.py", VANDALS)
    write("conf/prior/flip.yaml", "_target_: my.prior")
    write("conf/method/flip.yaml", "_target_: my.Flip")
    write("conf/method/wrapped.yaml", "defaults: [bagging, _self_]\nestimator: {_target_: my.Flip}")
    line = "run -m --config-dir conf dataset=heart split.validation_size=0.2 workers=0 force=true"
    assert cli(line, "prior=known", vandal.format("nnpu,elkan_noto")).code == 0
    assert cli(line, "prior=known method=nnpu,elkan_noto").code == 0
    *earlier, one, other = store.runs()
    for alone in (one, other):
        (beside,) = (run for run in earlier if run.tags["cell"] == alone.tags["cell"])
        for metric in ("test/roc_auc", "test/accuracy", "validation/pu_auc"):
            assert beside.metrics[metric] == pytest.approx(alone.metrics[metric])


@pytest.mark.parametrize(
    "wrapper",
    [
        "{_target_: sklearn.model_selection.GridSearchCV, estimator: INNER, param_grid: {lr: [0.01]},"
        " cv: {_target_: sklearn.model_selection.KFold}}",
        "{_target_: sklearn.pipeline.Pipeline, steps: [[last, INNER]]}",
    ],
)
def test_a_nested_method_gets_the_runners_arguments(cli, store, write, wrapper):
    inner = "{_target_: pu_bench.methods.risk.RiskMinimizer}"
    write("conf/method/nested.yaml", wrapper.replace("INNER", inner))
    line = "run -m --config-dir conf dataset=heart prior=known seed=3 trainer.batch_size=64"
    assert cli(line, "method=nested,nnpu").code == 0
    nested, plain = sorted(store.runs(), key=lambda run: run.params["method"])
    assert (nested.params["prior"], nested.tags["sees_true_labels"]) == ("known", "true")
    assert nested.metrics["test/roc_auc"] == pytest.approx(plain.metrics["test/roc_auc"], abs=1e-3)


def test_runs_that_fail_on_rare_positives_are_warned_of(cli, store):
    reply = cli(
        "run -m +dataset.positive_share=0.05 prior=known method=ramp,supervised",
        "trainer.balance=false",
    )
    assert "ranks backwards" in reply.err
    assert "supervised" not in reply.err
    assert sorted(run.tags["warnings"] for run in store.runs()) == ["", "ranks_backwards"]
