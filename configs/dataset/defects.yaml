# 11,893 source files, with real marks from a heuristic that finds defects
_target_: pu_bench.data.real_marks.defects
root: ~/.cache/pu-bench
download: true
preprocess: columns
