import pandas as pd
import pytest

from tests.report.shipped import write_study


def test_the_halves_are_kept_apart_and_a_gap_leaves_no_mean(runs_of, tmp_path):
    parts = []
    for dataset, ours, rival in (
        ("chess", [0.9, 0.8], [0.9, 0.9]),
        ("magic", [0.5, 0.5], [0.9, "failed"]),
    ):
        runs = runs_of({"ours": ours, "rival": rival, "reference/boosting": [0.9, 0.9]})
        runs[["prior/used", "prior/true", "prior/low"]] = 0.35, 0.3, 0.2
        runs["prior/high"] = 0.25 + 0.2 * runs["seed"]
        parts.append(runs.assign(dataset=dataset, cell=runs["cell"] + dataset))
    found = write_study("correction", pd.concat(parts, ignore_index=True), [], tmp_path)
    assert found[0] == "On 2 tables, ours is 22.5 points behind supervised boosting at η = 0."
    assert "rival" not in " ".join(found)
    table = pd.read_csv(tmp_path / "correction.csv").query("method == 'ours'").set_index("tables")
    assert table["behind"].to_dict() == {"all": 22.5, "developed on": 5, "held out": 40}
    assert table["below_negative"].tolist() == [1, 0, 1]  # calling all negative scores 54
    assert table.loc["all", ["prior_error", "prior_covered"]].tolist() == pytest.approx([0.05, 50])
