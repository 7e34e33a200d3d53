import pytest
from scipy import sparse

from pu_bench import make_estimator

pytestmark = pytest.mark.filterwarnings("ignore::pu_bench.errors.FallbackWarning")


def test_a_network_learns_the_same_from_sparse_and_dense_rows(blobs):
    X, s, _ = blobs
    dense, thin = (
        make_estimator("nnpu", prior=0.5, prepare=False, random_state=0)
        .fit(rows, s)
        .decision_function(rows)
        for rows in (X, sparse.csc_matrix(X))
    )
    assert thin == pytest.approx(dense, abs=1e-4)
