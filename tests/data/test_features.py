import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, normalize, scale

import pu_bench
from pu_bench import Dataset, NoiseCorrected, make_estimator
from pu_bench.data.datasets import mnist
from pu_bench.data.features import Preparation
from pu_bench.data.preprocessing import Preprocessor

RNG = np.random.default_rng(0)
COUNTS = RNG.poisson(0.2, (200, 50)).astype(float)


def prepared(X, new=None):
    return Preparation.of(X).transform(X if new is None else new)


def test_columns_by_hand():
    # The median, 2, fills the gap, and the standard deviation is then √½. The last column flags it.
    X = np.array([[1.0, 7], [2, 7], [3, 7], [np.nan, 7]])
    root = 2**0.5
    expected = [[-root, 0, root, 0], [0] * 4, [-0.5] * 3 + [1.5]]
    np.testing.assert_allclose(prepared(X).T, expected, atol=1e-6)
    assert prepared(X, np.array([[4.0, 8]]))[0] == pytest.approx([2 * root, 0, -0.5])


def test_standardised_columns_stay_as_they_are_but_a_rare_flag_is_not_blown_up():
    X = scale(np.c_[RNG.normal(size=400), np.arange(400) % 2, np.arange(400) == 0])
    assert prepared(X)[:, :2] == pytest.approx(X[:, :2], abs=1e-5)
    assert np.ptp(prepared(X)[:, 2]) == pytest.approx(2)


@pytest.mark.parametrize("wild", [4e9, -1e160])
def test_wild_values_keep_their_order_and_do_not_flatten_the_rest(wild):
    X = np.r_[RNG.normal(size=997), wild * np.array([1, 10, 100])][:, None]
    found = prepared(X)[:, 0]
    assert found[:997].std() > 0.8
    assert (np.argsort(found) == np.argsort(X[:, 0])).all()


@pytest.mark.parametrize("rows", [COUNTS, normalize(COUNTS)])
def test_counts_and_tf_idf_pass_unchanged(rows):
    assert prepared(rows) == pytest.approx(rows)
    assert prepared(sparse.csr_array(rows)).toarray() == pytest.approx(rows)


def test_an_empty_cell_among_words_is_filled_and_a_wild_one_capped():
    words = Preparation.of(sparse.csr_array(COUNTS))
    found = words.transform(sparse.csr_array(np.r_[np.nan, 4e9, COUNTS[0, 2:]][None])).toarray()
    assert found[0].tolist() == [0, 50, *COUNTS[0, 2:]]


def test_an_income_beside_sparse_words_is_standardised_and_they_stay_sparse():
    found = prepared(sparse.csr_array(np.c_[RNG.uniform(2e4, 9e4, 200), COUNTS])).toarray()
    assert ((found[:, :-1] != 0) == (COUNTS != 0)).all()
    assert (found[:, -1].mean(), found[:, -1].std()) == pytest.approx((0, 1), abs=0.05)


def test_a_code_is_read_as_an_empty_cell():
    gaps = np.where(RNG.random((200, 2)) < 0.3, np.nan, RNG.normal(size=(200, 2)))
    assert prepared(np.where(np.isnan(gaps), [-9999, 999], gaps)) == pytest.approx(prepared(gaps))


def test_pixels_keep_one_scale_even_as_flat_rows():
    pixels = mnist(positive=[0]).X[:500].astype(float)
    found = prepared(pixels)
    assert found - found[0] == pytest.approx((pixels - pixels[0]) / 127.5, abs=1e-5)
    assert np.abs(found.mean(axis=0)).max() < 0.1


def test_one_small_column_among_many_alike_is_no_pixel():
    X = np.c_[RNG.integers(1, 6, (200, 80)), RNG.normal(size=200) / 1000]
    assert prepared(X)[:, -1].std() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(
    "form", [lambda table: table, np.asarray, lambda table: table.to_numpy().tolist()]
)
def test_a_category_is_learnt_from_a_table_an_array_or_lists(blobs, form):
    _, s, y = blobs
    table = pd.DataFrame({"noise": RNG.normal(size=400), "kind": np.where(y, "a", "b")})
    model = make_estimator("weighted_logistic", random_state=0).fit(form(table), s)
    assert model.score(form(table), y) == 1
    assert np.isfinite(model.decision_function(form(table.assign(kind="new", noise=np.nan)))).all()


def test_a_users_pipeline_and_module_get_their_rows_untouched_unless_asked(blobs):
    X, s, seen = 1000 + blobs[0], blobs[1], []

    class Noting(torch.nn.Linear):
        def forward(self, x):
            seen.append(float(x.mean()))
            return super().forward(x - x.mean().round(decimals=-3))

    note = FunctionTransformer(lambda x: seen.append(x.mean()) or x)
    pipeline = make_pipeline(note, LogisticRegression())
    for model in (
        make_estimator("nnpu", model=Noting(2, 1), epochs=1, prior=0.5),
        make_estimator("bagging", estimator=pipeline, n_estimators=1),
        NoiseCorrected(pipeline),
    ):
        for prepare, centre in (("auto", 1000), (True, 0)):
            seen.clear()
            model.set_params(prepare=prepare).fit(X, s).predict(X)
            assert np.abs(np.array(seen) - centre).max() < 5


def test_a_sweep_and_fit_table_prepare_once(cli, store, blobs, monkeypatch):
    X, s, y = blobs
    kinds, of = [], Preprocessor.of
    monkeypatch.setattr(Preprocessor, "of", lambda *a, **k: kinds.append(a[1]) or of(*a, **k))
    X = np.vstack([np.full(2, 4e9), X[1:] * [1e-3, 1e3]])
    methods = {
        "nnpu": "nnpu",
        "noise_aware": "noise_aware",
        "piped": make_pipeline(make_estimator("uu")),
    }
    runs = pu_bench.sweep({"dataset": Dataset(X, y), "method": methods, "workers": 0})
    assert (kinds, runs["test/roc_auc"].min() > 0.98) == (["auto"], True)
    for method in ("nnpu", make_estimator("forest")):
        pu_bench.fit_table(pd.DataFrame(X).assign(known=s), label="known", method=method)
    assert kinds == ["auto"]
