import numpy as np
import pytest

from pu_bench.experiments.config.composition import Composer
from pu_bench.experiments.running import execution
from pu_bench.experiments.running.execution import Split


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("noise.rate=0", "noise.rate=0.0"),
        ("", "output_dir=elsewhere force=true device=cpu tracking.uri=a.db baseline=x"),
        ("", "+method.gamma=1"),
        ("method=ramp", "method=ramp method.tau=3"),
        ("method=naive", "method=naive prior=known"),
        ("noise.rate=0.3", "noise.rate=range(0.1,0.35,0.1)"),
    ],
)
def test_what_cannot_affect_a_result_is_not_in_its_identity(cells, one, other):
    assert cells(one)[-1].key == cells(other)[-1].key


def test_what_can_affect_a_result_is_in_its_identity(cells):
    changes = [
        "seed=1",
        "noise=hide",
        "noise.rate=0.1",
        "prior=known",
        "prior.offset=0.1",
        "prior.C=2",
        "model=linear",
        "model.hidden=8",
        "trainer.lr=0.1",
        "labeling.frequency=0.4",
        "labeling.scenario=case_control",
        "split.test_size=0.2",
        "dataset.separation=1",
        "dataset.preprocess=none",
        "method.tau=3",
        "method.risk=unbiased",
        "method.loss=ramp",
    ]
    keys = {cells(f"method=trunc_logistic {change}")[0].key for change in ["", *changes]}
    assert len(keys) == len(changes) + 1


def test_identities_stay_as_released(cells):
    """Stored runs are found by these keys, so a change would orphan them."""
    assert [cell.key for cell in cells("method=nnpu,naive dataset=heart")] == [
        "4e6d9966a4aedfbd",
        "938f2fc291d9615c",
    ]


def test_the_paper_experiment_narrows_and_widens(cells):
    base = "experiment=paper dataset=heart noise=hide prior=known seed=7"
    assert [cell.part for cell in cells(base)] == ["grid"] * 28 + ["tau"] * 5 + ["offset"] * 4
    assert [cell.part for cell in cells(f"{base} method=upu")] == ["grid"] * 4
    assert [cell.part for cell in cells(f"{base} noise.rate=0.1")] == ["grid"] * 7


def test_interpolations_follow_each_cell(cells):
    expanded = cells("seed=1,2 model.hidden=${seed}")
    assert [cell.params["model.hidden"] for cell in expanded] == ["1", "2"]


@pytest.mark.parametrize("scenario", ["single_set", "case_control"])
def test_a_cell_alone_equals_the_cell_in_a_sweep(cells, scenario):
    sweep = cells(
        "dataset=heart method=upu,nnpu,ramp,supervised noise.rate=0,0.4 prior=bbe,known "
        f"labeling.scenario={scenario}"
    )
    for cell, together in zip(sweep, Split(sweep[0]).run(sweep), strict=True):
        (alone,) = Split(cell).run([cell])
        assert together.error is None
        assert alone.metrics == pytest.approx(together.metrics, abs=1e-5)
        assert alone.risk_by_epoch == pytest.approx(together.risk_by_epoch, abs=1e-5)


def test_true_labels_reach_only_the_cells_that_say_so(cells):
    """With the marks held fixed, other true labels must change nothing else's training."""
    sweep = cells("dataset=heart method=glob(*) prior=bbe,known noise.rate=0.2")
    honest, scrambled = Split(sweep[0]), Split(sweep[0])
    scrambled.sample(sweep[0])
    scrambled.y_train = np.random.default_rng(0).random(len(scrambled.y_train)) < 0.3
    for cell, one, other in zip(sweep, honest.run(sweep), scrambled.run(sweep), strict=True):
        assert one.error is None
        for of_the_data in ("prior/true", "noise/wrong"):
            del one.metrics[of_the_data], other.metrics[of_the_data]
        assert (one.metrics != other.metrics) == cell.told_truth, cell.name
        named = cell.names["method"] == "supervised" or "known" in cell.name
        assert cell.told_truth == named


def test_the_order_of_rows_does_not_give_the_truth_away(cells, monkeypatch):
    seen = []
    monkeypatch.setattr(execution, "fit_all", lambda X, tasks: seen.extend(tasks) or [OSError()])
    (cell,) = cells()
    Split(cell).run([cell])
    marks = seen[0][1]
    assert abs(np.corrcoef(marks, np.arange(len(marks)))[0, 1]) < 0.1


def test_put_together_configs_equal_hydras_own(cells, monkeypatch):
    line = "dataset=synthetic,mnist method=two_step,ramp prior=known,bbe noise.rate=0,0.2 seed=0,1"
    quick = cells(line)
    monkeypatch.setattr(Composer, "_separable", lambda *_: False)
    assert [(c.config, c.key) for c in quick] == [(c.config, c.key) for c in cells(line)]
    (alone,) = cells("dataset=mnist method=ramp noise.rate=0.2 seed=1")
    assert (alone.config, alone.key, alone.params) == (
        quick[-1].config,
        quick[-1].key,
        quick[-1].params,
    )
