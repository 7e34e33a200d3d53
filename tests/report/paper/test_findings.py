from pu_bench.report.paper.findings import findings
from pu_bench.report.paper.readings import published, readings


def test_the_findings_follow_the_runs(paper_runs):
    runs = paper_runs
    assert (
        "are ahead of uPU and nnPU: the mean difference in accuracy is +3.0"
        in (findings(readings(runs))[1])
    )
    runs["test/accuracy"] = 1 - runs["test/accuracy"]
    text = " ".join(findings(readings(runs)))
    assert "do not reproduce" in text
    assert "are behind uPU" in text
    runs = runs.merge(published("tables_2_4"))
    runs["test/accuracy"] = runs["accuracy"] / 100
    assert (
        "accuracies reproduce with noise=contaminate, prior=bbe: 48 of 48"
        in (findings(readings(runs))[0])
    )


def test_a_part_that_agrees_is_not_called_the_whole(paper_runs):
    runs = paper_runs.query("dataset == 'heart'").merge(published("tables_2_4"))
    runs["test/accuracy"] = runs["accuracy"] / 100
    sentence = findings(readings(runs))[0]
    assert sentence.startswith("Those of the paper's accuracies that we measured reproduce")
    assert sentence.endswith("No finished run bears on the other 32.")
