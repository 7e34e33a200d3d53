import pandas as pd
import pytest

from tests.report.shipped import write_study


def test_the_grid_has_their_classes_labels_and_settings(cells):
    found = cells("experiment=chen2026 seed=2")
    assert [c.config.dataset.positive for c in found[::2]] == [[0, 2, 4, 6, 8], [0, 2, 3, 4, 6]]
    nnpu, dist_pu = (cell.estimator(prior=0.5) for cell in found[:2])
    assert (nnpu.loss, nnpu.weight_decay, dist_pu.weight_decay, dist_pu.mixup) == (
        "sigmoid",
        1e-4,
        5e-4,
        5,
    )
    assert {(m.lr, m.epochs, m.batch_size, m.balance) for m in (nnpu, dist_pu)} == {
        (3e-4, 40, 256, False)
    }


def test_a_gap_is_put_down_to_the_epoch_only_if_the_best_epoch_closes_it(runs_of, tmp_path):
    runs = runs_of({"nnpu_sigmoid": [0.88, 0.9], "chen2026/dist_pu": [0.9, 0.9]})
    runs = runs.assign(dataset="mnist_even", **{"best_epoch/accuracy": [0.94, 0.95, 0.91, 0.91]})
    found = write_study("chen2026", runs, [], tmp_path)
    assert found[0].startswith("At the last epoch, 0 of 2 results lie within 2 points")
    assert found[2].endswith("the gap is −5.7, and at the best epoch −4.7.")
    assert found[3].endswith("enough to account for nnpu_sigmoid on mnist_even.")


def test_it_runs_on_the_small_mnist_and_keeps_its_best_epoch(cli, store):
    line = "run experiment=chen2026 dataset=mnist seed=0 split.train_rows=500"
    assert cli(f"{line} split.test_size=0.05 trainer.epochs=2 workers=0").code == 0
    table = pd.read_csv("outputs/report/chen2026.csv")
    assert (table["best_mean"] >= table["last_mean"]).tolist() == [True, True]
    assert table["published"].tolist() == pytest.approx([float("nan")] * 2, nan_ok=True)
