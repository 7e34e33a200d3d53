# Positives that look most negative are labelled most, as in PU-Bench
_target_: pu_bench.data.labelings.hard
power: 10.0
