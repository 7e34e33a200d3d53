# People's real errors: labels are drawn from the data set's own noisy ones
_target_: pu_bench.data.noise.observed
