import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

import pu_bench
from pu_bench.components import options
from pu_bench.data.datasets import synthetic
from pu_bench.experiments.running import trials
from pu_bench.experiments.running.execution import Split
from pu_bench.training import trainer

QUICK = "tuning.trials=5 tuning.space={lr:[1e-6,0.003,0.1],epochs:[1,3]}"


def outcomes(cells, data):
    return [outcome for _, outcome in Split(cells[0], data).outcomes(cells)]


def test_scrambled_true_labels_change_no_choice_but_the_oracles(cells):
    data, rng = synthetic(seed=0, rows=600, separation=2.5), np.random.default_rng(0)
    test = np.arange(600) % 3 == 0
    s = rng.random(600) < np.where(data.y, 0.5, 0.08)
    scrambled = data.y.copy()
    scrambled[~test] = rng.permutation(data.y[~test])
    methods = "method=nnpu,ramp,vpu,boosting,weighted_logistic,two_step split.validation_size=0.1"
    honest = cells(f"{methods} tuning=labels tuning.trials=4 trainer.epochs=3")
    oracle = cells(f"method=nnpu,ramp,naive tuning=oracle {QUICK}")

    def choices(cells, y):
        found = outcomes(cells, pu_bench.Dataset(data.X, y, s, test=test))
        names = ("tuning/chosen", "tuning/criterion", "validation/criterion", "test/roc_auc")
        return [(o.tags["tuned"], *map(o.metrics.get, names)) for o in found]

    assert choices(honest, data.y) == choices(honest, scrambled)
    assert len({chosen for _, chosen, *_ in choices(honest, data.y)}) > 1
    assert [c[1:3] for c in choices(oracle, data.y)] != [c[1:3] for c in choices(oracle, scrambled)]


def test_the_chosen_trial_is_refitted_as_a_plain_run_would_be(cells):
    data = synthetic(seed=0, rows=400)
    (tuned,) = outcomes(cells(f"method=upu tuning=labels {QUICK} trainer.momentum=0"), data)
    settings = " ".join(f"trainer.{word}" for word in tuned.tags["tuned"].split())
    (plain,) = outcomes(cells(f"method=upu trainer.momentum=0 {settings}"), data)
    assert tuned.metrics["tuning/trials"] == 5
    assert "lr=1e-06" not in settings
    assert tuned.test_rows["score"] == pytest.approx(plain.test_rows["score"], abs=1e-4)


def test_trials_train_as_one_stack_and_the_oracle_shares_them(cells, monkeypatch):
    widths, train_stack = [], trainer._train_stack
    monkeypatch.setattr(
        trainer, "_train_stack", lambda *given: widths.append(len(given[1])) or train_stack(*given)
    )
    line = f"method=ramp,naive noise.rate=0,0.2 tuning=labels,oracle {QUICK}"
    outcomes(cells(line), synthetic(seed=0, rows=400))
    assert (widths[0], len(widths)) == (2 * 2 * 5, 2)  # the trials, then the chosen ones

    fitted, fit_all = [], trials.fit_all
    monkeypatch.setattr(
        trials, "fit_all", lambda X, tasks, seed: fitted.extend(tasks) or fit_all(X, tasks)
    )
    outcomes(cells("method=boosting tuning=labels,oracle tuning.trials=3"), synthetic(seed=0))
    assert len(fitted) == 3


def test_a_trial_that_fails_loses_and_a_cell_fails_only_if_all_do(cells):
    data, line = synthetic(seed=0, rows=400), "method=naive tuning=labels tuning.space={lr:[1e9]}"
    (some,), (every,) = (
        outcomes(cells(f"{line} {more}"), data) for more in ("", "trainer.weight_decay=1e9")
    )
    assert (some.error, some.metrics["tuning/chosen"], some.metrics["tuning/failed"]) == (
        None,
        0,
        1,
    )
    assert "diverged" in str(every.error)


def test_every_method_with_a_search_has_eight_trials(cells):
    counts = {
        c.value("method"): len(c.condition.trials) for c in cells("method=glob(*) tuning=labels")
    }
    untuned = {"noise_aware", "noise_aware_known", "noise_corrected", "noise_stack"}
    assert counts == {name: 0 if name in untuned else 8 for name in options("method")}


def test_what_tuning_cannot_affect_is_one_cell(cells):
    untuned, labels, oracle = cells("method=nnpu tuning=none,labels,oracle")
    assert [c.condition.sees_true_labels for c in (untuned, labels, oracle)] == [False, False, True]
    assert len({untuned.key, labels.key, oracle.key}) == 3
    assert ("trainer.lr" in untuned.params, "trainer.lr" in labels.params) == (True, False)
    same = cells("method=noise_aware tuning=none,labels,oracle")
    assert len({cell.key for cell in same}) == 1
    assert not any(cell.condition.sees_true_labels for cell in same)


def test_a_setting_that_only_a_trial_uses_tells_cells_apart(cells):
    both = cells("method=nnpu tuning=labels method.tau=1,3 tuning.space={loss:[trunc_logistic]}")
    assert len({cell.key for cell in both}) == 2


def test_an_override_fixes_its_setting(cells):
    (cell,) = cells("method=nnpu tuning=labels trainer.lr=0.5")
    assert {cell.estimator(trial).lr for trial in cell.condition.trials} == {0.5}


@pytest.mark.parametrize(
    ("space", "message"),
    [
        ("{lr:[0.1,-1]}", "in the search of nnpu, method.lr=-1: should be greater than 0"),
        ("{rate:[1]}", "method.rate is not a setting"),
        ("{lr:0.1}", "tuning.space.lr takes a list"),
        ("{lr:[]}", "tuning.space.lr"),
        ("{loss.q:[1]}", "method.loss is no class with settings"),
    ],
)
def test_a_bad_space_is_refused_before_any_training(cli, space, message):
    reply = cli(f"run tuning=labels tuning.space={space}")
    assert (reply.code, message in reply.err) == (2, True), reply.err


def test_a_users_estimator_and_a_networks_size_can_be_searched(store, cells):
    grid = {"dataset": "heart", "method": {"knn": KNeighborsClassifier()}, "tuning": "labels"}
    grid |= {"tuning.space": {"n_neighbors": [1, 15]}, "workers": 0}
    run = pu_bench.sweep(grid, store.file.parent, progress=False).iloc[0]
    assert (run["tuning/trials"], run["tuning"], run["status"]) == (3, "labels", "finished")
    assert run["tuned"] in ("", "n_neighbors=1", "n_neighbors=15")
    (cell,) = cells("method=naive tuning=labels tuning.space={model.hidden:[4]}")
    assert [cell.estimator(trial).model.hidden for trial in cell.condition.trials] == [64, 4]


def test_training_rows_can_be_capped_and_the_test_rows_stay(cells):
    data = synthetic(seed=0, rows=1000)
    whole, capped = (Split(cell, data) for cell in cells("split.train_rows=null,100"))
    assert (len(capped.train), capped.y_train.mean()) == (100, whole.y_train.mean())
    assert np.array_equal(whole.test, capped.test)
