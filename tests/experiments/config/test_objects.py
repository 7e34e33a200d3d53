import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

from pu_bench.errors import InputError
from pu_bench.experiments.config.grid import Grid
from pu_bench.experiments.config.request import request_from_grid


def estimators(grid):
    return [cell.estimator() for cell in Grid(request_from_grid({"dataset": "heart"} | grid)).cells]


@pytest.mark.parametrize("key", ["method.class_weight", "+method.class_weight"])
def test_a_dict_can_be_swept_on_an_object(key):
    weights = [{0: 1, 1: 5}, {0: 1, 1: 2}, "balanced", None]
    made = estimators({"method": LogisticRegression(C=3), key: weights})
    assert [(e.C, e.class_weight) for e in made] == [(3, weight) for weight in weights]


def test_a_setting_inside_an_object_keeps_those_beside_it():
    search = GridSearchCV(LogisticRegression(tol=0.5), {"max_iter": [50]})
    swept = {"method.estimator.C": [2, 3], "method.param_grid.fit_intercept": [[True]]}
    made = estimators({"method": search} | swept)
    assert [(e.estimator.C, e.estimator.tol) for e in made] == [(2, 0.5), (3, 0.5)]
    assert made[0].param_grid == {"max_iter": [50], "fit_intercept": [True]}


def test_an_object_given_to_a_named_method_takes_settings_or_says_why_not():
    grid = {"method": "elkan_noto", "method.estimator": LogisticRegression(tol=0.5)}
    made = estimators(grid | {"method.estimator.C": [2, 3]})
    assert [(e.estimator.C, e.estimator.tol) for e in made] == [(2, 0.5), (3, 0.5)]
    with pytest.raises(InputError, match="set it on the object itself"):
        estimators(grid | {"+method.estimator.class_weight": [{0: 1, 1: 5}]})
