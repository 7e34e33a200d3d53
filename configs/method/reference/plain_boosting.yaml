# scikit-learn's boosted trees, trained on the labels as they are
_target_: pu_bench.methods.references.PlainBoosting
# At the library's defaults they learn the labels by heart, and would be too easy to beat.
learning_rate: 0.05
max_iter: 200
max_depth: 4
