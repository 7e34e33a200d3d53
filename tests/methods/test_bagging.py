import pytest
from sklearn.naive_bayes import GaussianNB

from pu_bench import make_estimator


def test_bagging_averages_learners_of_p_against_as_many_unlabelled_rows(blobs):
    X, s, _ = blobs
    model = make_estimator(
        "bagging", estimator=GaussianNB(), n_estimators=2, balance=False, random_state=0
    ).fit(X, s)
    first, second = model.models_
    assert first.class_count_.tolist() == [100, 100]
    assert (first.theta_[1] == second.theta_[1]).all() != (
        first.theta_[0] == second.theta_[0]
    ).all()
    assert model.predict_proba(X) == pytest.approx(
        (first.predict_proba(X) + second.predict_proba(X)) / 2
    )
