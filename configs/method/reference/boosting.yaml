# scikit-learn's boosted trees, trained on the true labels
_target_: pu_bench.methods.references.SupervisedBoosting
