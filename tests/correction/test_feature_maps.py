from unittest import mock

import numpy as np

from pu_bench import make_estimator
from pu_bench.correction.feature_maps import FeatureMaps, sharing_feature_maps


def test_fits_on_the_same_rows_share_it_and_give_what_they_would_alone(blobs):
    X, s, _ = blobs
    fits = [(X, s, 0), (X, s * (np.arange(400) < 300), 0), (X, s, 1), (X[:, ::-1], s, 1)]

    def scores():
        models = (make_estimator("noise_aware", random_state=n).fit(x, y) for x, y, n in fits)
        return [model.decision_function(X) for model in models]

    with mock.patch.object(FeatureMaps, "of", wraps=FeatureMaps.of) as made:
        with sharing_feature_maps():
            shared = scores()
        assert made.call_count == 3
        np.testing.assert_array_equal(shared, scores())
        assert made.call_count == 7
