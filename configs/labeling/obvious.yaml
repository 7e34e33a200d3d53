# Positives that look most positive are labelled most
_target_: pu_bench.data.labelings.obvious
bias: 2.0
