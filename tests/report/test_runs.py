import pandas as pd

from pu_bench.report.runs import is_past_the_limit


def test_the_limit_itself_is_past_and_hiding_labels_never_is():
    noises = ["contaminate", "contaminate", "contaminate", "hide"]
    runs = pd.DataFrame({"noise": noises, "noise.rate": [0.2, 0.3, 0.4, 0.4]})
    runs = runs.assign(dataset="heart", **{"prior/true": 0.7})
    assert is_past_the_limit(runs).tolist() == [False, True, True, False]
