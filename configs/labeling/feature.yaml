# The chance of a label rises with one feature, as a diagnosis does with insurance
_target_: pu_bench.data.labelings.feature
column: 0  # of the prepared rows
slope: 2.0
intercept: 0.0
