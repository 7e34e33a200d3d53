# 3,159 of Kepler's signals, with real marks for the planets confirmed by 2013
_target_: pu_bench.data.real_marks.kepler
root: ~/.cache/pu-bench
download: true
preprocess: columns
