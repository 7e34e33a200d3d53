# As many right and wrong labels as observed, but on rows drawn uniformly
_target_: pu_bench.data.noise.matched
