# UCI: 3,005 DNA sequences, positive if a splice junction
_target_: pu_bench.data.tables.bundled
name: splice
preprocess: columns
