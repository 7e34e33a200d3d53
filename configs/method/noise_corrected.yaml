# Ours, around any scikit-learn classifier; by default a logistic regression and boosted trees
_target_: pu_bench.methods.noise_corrected.NoiseCorrected
estimator: null
