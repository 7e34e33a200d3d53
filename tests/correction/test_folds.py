import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from pu_bench.correction.folds import without_copies

TWICE = np.r_[0:500, 0:500]
FORMS = {
    "array": TWICE[:, None] / 2,
    "sparse": sparse.csr_array(TWICE[:, None]),
    "texts": pd.Series([f"text {number}" for number in TWICE]),
    "dicts": np.array([{"number": number} for number in TWICE]),
    "lists in a frame": pd.DataFrame({"numbers": [[number] for number in TWICE]}),
}


@pytest.mark.parametrize("form", FORMS)
def test_copies_are_found_in_any_form_that_a_classifier_may_take(form):
    assert without_copies(FORMS[form], TWICE < 200)[1].tolist() == TWICE.tolist()


@pytest.mark.parametrize(("disagreeing", "kept"), [(30, 530), (50, 1000)])
def test_equal_rows_are_copies_if_nine_in_ten_share_their_label(disagreeing, kept):
    s = TWICE < 200
    s[:disagreeing] = False
    assert len(without_copies(FORMS["array"], s)[0]) == kept
