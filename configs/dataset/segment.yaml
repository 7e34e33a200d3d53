# UCI: 2,086 regions of outdoor images, positive if of class 1 or 3
_target_: pu_bench.data.tables.bundled
name: segment
preprocess: columns
