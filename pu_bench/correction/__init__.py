"""The model of wrong labels: P(s = 1 | x) = e₀ + (e₁ − e₀)·f(x).

s says whether a row is labelled, and f is the probability that it is truly positive. e₁ and e₀ are
the chances that a positive and a negative get a label. They follow from the prior π, the noise
rate η and the labelled share m. Until `estimate` converts it, π is the share among all rows.

A *link* is the curve from a classifier's score to f. A *gain* is how much likelier a model makes the
labels than a constant does, as a log.

rates        the likelihood of the labels, the posterior given a row's label, and `NoiseEstimate`
calibration  the sigmoid that turns any classifier's scores into f
link         fits that sigmoid, with π and η, to held-out scores
folds        makes held-out scores, and keeps a row's copies from spoiling them
model        `noise_aware`: scores from features, by `feature_maps`, `mixture` and `smoothers`
blend        `NoiseCorrected`: joins several classifiers' scores under one link
stack        `noise_stack`: blends `model` with `forest`, `boosting` and `network`, less a `veto`
checked      corrects any of these with some rows' true classes, by `classes` and `shares`
estimate     the public estimates of π and η
random_labeling  the public test of the model's assumption that e₁ is constant
"""
