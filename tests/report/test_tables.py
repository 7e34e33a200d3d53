from pu_bench.report.tables import wide_table


def test_a_wide_table_says_why_seeds_are_lacking_and_flags_warnings(runs_of):
    runs = runs_of({"a": [0.8, "failed", "outdated"], "b": [0.7, 0.8, 0.9]})
    runs.loc[3, "warnings"] = "too_few_positives"
    table = wide_table("accuracy", "Accuracy.", runs)
    assert table.shown["η = 0.0"].tolist() == [
        "80.0 (n = 1, others failed or outdated)",
        "80.0 ± 10.0‡",
    ]
    assert "‡ some run" in table.caption
