"""scikit-learn's tree classifiers, saved as LightGBM's text, since their own layout is private.

A loaded model scores rows as the fitted one did, under any version of scikit-learn.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array

from pu_bench.arrays import FeaturesLike
from pu_bench.saved.objects import State, Stored, plain_number

MISSING_GOES_RIGHT, MISSING_GOES_LEFT = 8, 10  # LightGBM's codes for a split


class SavedForest(ClassifierMixin, BaseEstimator):
    """Trees that each give the chance of the second class, which is averaged."""

    trees_: list[str]
    dtype_ = "float32"  # in which the fitted trees compared values
    classes_: np.ndarray
    n_features_in_: int

    def fit(self, X: FeaturesLike, y: object) -> None:
        raise TypeError("saved trees cannot be fitted again")

    def _sum(self, X: FeaturesLike) -> np.ndarray:
        import lightgbm

        width = self.n_features_in_
        header = (
            f"tree\nnum_class=1\nlabel_index=0\nmax_feature_idx={width - 1}\n"
            f"feature_names={' '.join(map(str, range(width)))}\nfeature_infos={'none ' * width}\n\n"
        )
        trees = "".join(f"Tree={number}\n{tree}\n" for number, tree in enumerate(self.trees_))
        booster = lightgbm.Booster(model_str=f"{header}{trees}end of trees\n")
        rows = check_array(X, "csr", dtype=self.dtype_, ensure_all_finite="allow-nan")
        return np.asarray(booster.predict(rows, raw_score=True))

    def predict_proba(self, X: FeaturesLike) -> np.ndarray:
        chance = self._sum(X) / len(self.trees_)
        return np.column_stack([1 - chance, chance])

    def predict(self, X: FeaturesLike) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class SavedBoosting(SavedForest):
    """Trees whose values add up to the logit of the second class."""

    start_: float

    def decision_function(self, X: FeaturesLike) -> np.ndarray:
        return self.start_ + self._sum(X)

    def predict_proba(self, X: FeaturesLike) -> np.ndarray:
        return expit(np.outer(self.decision_function(X), [-1, 1]))


def own_form(stored: Stored) -> Stored:
    """Our form of a fitted tree classifier of two classes. Anything else stays as it is."""
    fitted, convert = stored.state, CONVERSIONS.get(stored.name)
    if not (convert and np.shape(fitted.get("classes_", ())) == (2,)):
        return stored
    # Splits on sets of categories, and boosting with another link or start, have no form here.
    is_plain = all(fitted.get(key) is None for key in ("is_categorical_", "init"))
    if not is_plain or fitted.get("loss") == "exponential":
        return stored
    state = {name: fitted[name] for name in ("classes_", "n_features_in_")} | convert(fitted)
    return Stored("SavedBoosting" if "start_" in state else "SavedForest", None, state)


def _from_tree(fitted: State) -> State:
    tree = fitted["tree_"].state
    return {
        "trees_": [_text(tree["nodes"], tree["values"][:, 0, 1])],
        "feature_importances_": _importances([tree["nodes"]], fitted["n_features_in_"]),
    }


def _from_forest(fitted: State) -> State:
    trees = [tree.state for tree in fitted["estimators_"]]  # which are in our form already
    return {
        "trees_": [tree["trees_"][0] for tree in trees],
        "feature_importances_": _shares(sum(tree["feature_importances_"] for tree in trees)),
    }


def _from_gradient_boosting(fitted: State) -> State:
    trees = [tree.state["tree_"].state for tree in fitted["estimators_"].args[0]]
    rate, width = plain_number(fitted["learning_rate"]), fitted["n_features_in_"]
    return {
        "trees_": [_text(tree["nodes"], rate * tree["values"][:, 0, 0]) for tree in trees],
        "feature_importances_": _importances([tree["nodes"] for tree in trees], width),
        "start_": float(logit(fitted["init_"].state["class_prior_"][1])),
    }


def _from_histogram_boosting(fitted: State) -> State:
    trees = [tree.state["nodes"] for (tree,) in fitted["_predictors"]]
    return {
        "trees_": [_text(_renamed(nodes), nodes["value"]) for nodes in trees],
        "start_": fitted["_baseline_prediction"].item(),
        "dtype_": "float64",
    }


CONVERSIONS = {
    "sklearn.tree.DecisionTreeClassifier": _from_tree,
    "sklearn.tree.ExtraTreeClassifier": _from_tree,
    "sklearn.ensemble.RandomForestClassifier": _from_forest,
    "sklearn.ensemble.ExtraTreesClassifier": _from_forest,
    "sklearn.ensemble.GradientBoostingClassifier": _from_gradient_boosting,
    "sklearn.ensemble.HistGradientBoostingClassifier": _from_histogram_boosting,
}


def _renamed(nodes: np.ndarray) -> dict[str, np.ndarray]:
    """The nodes of histogram boosting, under the names that the other trees use."""
    return {
        "left_child": np.where(nodes["is_leaf"], -1, nodes["left"].astype(int)),
        "right_child": nodes["right"],
        "feature": nodes["feature_idx"],
        "threshold": nodes["num_threshold"],
        "missing_go_to_left": nodes["missing_go_to_left"],
    }


def _text(nodes: Any, values: np.ndarray) -> str:
    """One tree as LightGBM writes it, which numbers splits from 0 up and leaves from −1 down."""
    is_leaf = nodes["left_child"] < 0
    numbers, splits = np.where(is_leaf, -is_leaf.cumsum(), (~is_leaf).cumsum() - 1), ~is_leaf
    fields = {
        "split_feature": nodes["feature"][splits],
        "threshold": nodes["threshold"][splits].clip(-1e300, 1e300),
        "decision_type": np.where(
            nodes["missing_go_to_left"][splits], MISSING_GOES_LEFT, MISSING_GOES_RIGHT
        ),
        "left_child": numbers[nodes["left_child"][splits]],
        "right_child": numbers[nodes["right_child"][splits]],
        "leaf_value": values[is_leaf],
    }
    lines = "".join(f"{key}={' '.join(map(repr, row.tolist()))}\n" for key, row in fields.items())
    return f"num_leaves={is_leaf.sum()}\nnum_cat=0\n{lines}"


def _importances(trees: Sequence[np.ndarray], features: int) -> np.ndarray:
    """Each feature's share of the fall in impurity, which a selector in a pipeline asks for."""
    falls = np.zeros(features)
    for nodes in trees:
        rows, splits = nodes["weighted_n_node_samples"], nodes["left_child"] >= 0
        impurity = nodes["impurity"] * rows / rows[0]
        fall = impurity - impurity[nodes["left_child"]] - impurity[nodes["right_child"]]
        falls += np.bincount(nodes["feature"][splits], fall[splits], features)
    return _shares(falls)


def _shares(values: Any) -> np.ndarray:
    return np.asarray(values / (values.sum() or 1))
