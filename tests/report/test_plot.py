import numpy as np
import pytest

from pu_bench.report.plot import plot_of, scales


@pytest.mark.parametrize(
    ("numbers", "best"),
    [
        ([1e-4, 3e-4, 1e-3], "log"),
        ([0, 1e-4, 1e-3, 1e-2], "even steps"),
        (range(1, 50), "linear"),
        ([-0.05, 0, 0.05], "linear"),
        ([2], "linear"),
    ],
)
def test_the_first_scale_suits_the_values(numbers, best):
    assert scales(np.array(numbers, float))[0] == best


def test_numbers_are_sorted_and_anything_else_has_no_scale(runs_of):
    def key(*values):
        runs = runs_of({value: [0.5] for value in values}, "k")
        described = plot_of(runs, ["k"]).data["keys"][0]
        return described["values"], bool(described["scales"])

    assert key("10", "9") == (["9", "10"], True)
    assert key("None", "10", "9") == (["9", "10", "None"], False)
    assert key("1", "1.0") == (["1", "1.0"], False)


def test_only_finished_runs_count_and_other_metrics_keep_their_units(runs_of):
    data = plot_of(runs_of({"a": [0.7, "failed"], "b": ["missing"]}), ["method"]).data
    metrics = {metric["name"]: metric for metric in data["metrics"]}
    accuracy = metrics["test/accuracy"]
    assert (accuracy["mean"], accuracy["std"], accuracy["n"]) == ([70, None], [None] * 2, [1, 0])
    assert metrics["data/rows"]["mean"] == [303, None]
    assert [point["problems"] for point in data["points"]] == ["1 failed", "1 not run"]
