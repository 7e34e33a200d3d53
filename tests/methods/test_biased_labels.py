import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.feature_selection import mutual_info_classif
from sklearn.linear_model import LogisticRegression

from pu_bench import make_estimator
from pu_bench.errors import InputError
from pu_bench.methods.sar_em import unlabelled_logits
from pu_bench.methods.thresholds import information
from pu_bench.metrics import roc_auc


def labelled_by(column, slope=3.0, rows=3000):
    """The class follows the first feature, and a positive's chance of a label follows `column`."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 2))
    y = rng.random(rows) < expit(4 * X[:, 0] - 1)
    return X, y & (rng.random(rows) < expit(slope * X[:, column] - 1)), y


def published(name, **settings):
    return make_estimator(name, balance=False, prepare=False, random_state=0, **settings)


def test_the_chance_that_an_unlabelled_row_is_positive_by_hand():
    assert expit(unlabelled_logits(logit(0.8), logit(0.25))) == pytest.approx(0.6 / 0.8)


def test_sar_em_frees_the_class_from_the_column_that_only_draws_labels():
    X, s, y = labelled_by(column=1)
    told, naive = published("sar_em", propensity_columns=[1]).fit(X, s), published("ntc").fit(X, s)
    assert roc_auc(y, told.decision_function(X)) > 0.94
    assert roc_auc(y, naive.decision_function(X)) < 0.86
    assert told.propensity_model_.weights[0] == pytest.approx(3, abs=0.6)
    assert told.predict_proba(X)[:, 1].mean() == pytest.approx(y.mean(), abs=0.05)


def test_sar_em_names_a_column_that_is_not_there():
    X, s, _ = labelled_by(column=1, rows=100)
    with pytest.raises(InputError, match=r"propensity_columns=\[2\]: choose from 0 to 1"):
        published("sar_em", propensity_columns=[2]).fit(X, s)


@pytest.mark.parametrize("balance", [False, "auto"])
@pytest.mark.parametrize("scenario", ["single_set", "case_control"])
def test_pusb_calls_the_priors_share_of_the_population_positive(balance, scenario):
    X, s, _ = labelled_by(column=0, rows=1000)
    model = published("pusb", prior=0.3, scenario=scenario).set_params(balance=balance).fit(X, s)
    population = X if scenario == "single_set" else X[~s]
    assert model.predict(population).mean() == pytest.approx(0.3, abs=0.005)


def test_pglin_gives_the_root_of_the_chance_of_a_label_over_its_greatest():
    X, s, _ = labelled_by(column=0, rows=500)
    g = LogisticRegression().fit(X, s).predict_proba(X)[:, 1]
    model = published("pglin").fit(X, s)
    assert model.predict_proba(X)[:, 1] == pytest.approx(np.sqrt(g / g.max()), abs=1e-6)
    assert np.array_equal(model.predict(X), g > g.max() / 4)


def test_ntc_has_scikit_learns_mutual_information_up_to_a_constant():
    z = np.sort(np.random.default_rng(0).normal(size=200))
    cuts = [30, 80, 100, 150]
    ours = np.array([information(z, below) for below in cuts])
    theirs = np.array(
        [mutual_info_classif(z[:, None], np.arange(200) >= n, random_state=0)[0] for n in cuts]
    )
    assert ours - ours[0] == pytest.approx(theirs - theirs[0], abs=0.003)


def test_as_published_ntc_cuts_near_the_unlabelled_rows_median():
    X, s, _ = labelled_by(column=0)
    assert published("ntc").fit(X, s).predict(X[~s]).mean() == pytest.approx(0.5, abs=0.05)
