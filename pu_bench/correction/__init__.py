"""The model of wrong labels: P(s = 1 | x) = e₀ + (e₁ − e₀)·f(x).

s says whether a row is labelled, and f is the probability that it is truly positive. e₁ and e₀ are
the chances that a positive and a negative get a label. They follow from the prior π, the noise
rate η and the labelled share m. Until `estimate` converts it, π is the share among all rows.

rates        the likelihood of the labels, the posterior given a row's label, and `NoiseEstimate`
calibration  the sigmoid that turns any classifier's scores into f
link         fits that sigmoid, with π and η, to held-out scores
model        makes such scores from features, by `projection`, `mixture` and `smoothers`
estimate     the public functions
"""
