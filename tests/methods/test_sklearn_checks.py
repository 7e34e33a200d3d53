import pytest
from sklearn.utils.estimator_checks import check_estimator

EXPECTED_FAILURES = {
    "check_classifiers_classes": "of two text labels, the positive one is never guessed",
    "check_sample_weight_equivalence_on_dense_data": "a weight is no count of copies",
    "check_sample_weight_equivalence_on_sparse_data": "a weight is no count of copies",
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.usefixtures("small_ensembles")
def test_check_estimator(make):
    estimator = make()
    if "prior" in estimator.get_params():  # estimating it in each of 100 fits takes too long
        estimator.set_params(prior=0.5)
    if "cv" in estimator.get_params():
        estimator.set_params(cv=2)
    results = check_estimator(estimator, expected_failed_checks=EXPECTED_FAILURES, on_fail=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert not failed
    assert sum(result["status"] == "passed" for result in results) > 40
