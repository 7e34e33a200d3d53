# Every positive is equally likely to get a label
_target_: pu_bench.data.labelings.random
