# %% [markdown]
# # Compare a method of your own with pu-bench's
#
# Run this with `python`, or cell by cell in VS Code or (through Jupytext) in Jupyter.
# It writes to `outputs/` in the working folder. Run it again, and the sweep's runs are reused.

# %%
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_breast_cancer

import pu_bench

cancer = load_breast_cancer(as_frame=True)
is_malignant = cancer.target == 0

# %% [markdown]
# ## A method
#
# Any scikit-learn classifier will do. `fit` gets 1 for the labelled rows and 0 for the rest.
# The sweep fills in `prior`, its estimate of the share of positives.


# %%
class Centroid(ClassifierMixin, BaseEstimator):
    """Calls positive the share `prior` of rows that lie furthest towards the labelled mean."""

    def __init__(self, prior=0.5):
        self.prior = prior

    def fit(self, X, y):
        self.direction_ = X[y == 1].mean(axis=0) - X.mean(axis=0)
        self.threshold_ = np.quantile(X @ self.direction_, 1 - self.prior)
        return self

    def decision_function(self, X):
        return X @ self.direction_ - self.threshold_

    def predict(self, X):
        return (self.decision_function(X) > 0).astype(int)


# %% [markdown]
# ## A sweep
#
# The data comes with its true labels. Each run splits it, hides half of the positives' labels,
# makes the share `noise.rate` of the labels wrong, and is tested against the truth.

# %%
runs = pu_bench.sweep(
    {
        "dataset": {"tumours": pu_bench.Dataset(cancer.data, is_malignant)},
        "method": {"centroid": Centroid(), "nnpu": "nnpu", "noise_aware": "noise_aware"},
        "noise.rate": [0, 0.3],
        "seed": range(3),
    }
)

# %% [markdown]
# ## The runs, later
#
# `load_runs` reads every run in the store without training, so pick those that you mean.

# %%
stored = pu_bench.load_runs("outputs").query("dataset == 'tumours'")
accuracy = stored.pivot_table("test/accuracy", index="method", columns="noise.rate")
print(accuracy.round(3))

# %% [markdown]
# ## A table with no true labels
#
# In practice only some positives are known. `fit_table` picks a method and ranks the other rows.

# %%
is_known = is_malignant & (np.random.default_rng(0).random(len(is_malignant)) < 0.5)
found = pu_bench.fit_table(cancer.data.assign(known=is_known), "known")

hits = is_malignant[found.candidates.index[:50]].sum()
at_most, hidden = found.summary["hidden_positives_at_most"], (is_malignant & ~is_known).sum()
print(f"With random marks, at most {at_most} positives are hidden. In truth {hidden} are")
print(f"{hits} of the 50 likeliest unlabelled rows are malignant")
