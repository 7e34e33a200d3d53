# NHANES: 5,014 adults, with real marks for a diagnosis of diabetes
_target_: pu_bench.data.real_marks.diabetes
preprocess: columns
