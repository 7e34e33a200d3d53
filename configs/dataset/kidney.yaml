# NHANES: 9,780 adults, with real marks for a diagnosis of kidney disease
_target_: pu_bench.data.real_marks.kidney
root: ~/.cache/pu-bench
download: true
preprocess: columns
