# UCI: 18,905 simulated telescope events, positive if a hadron
_target_: pu_bench.data.tables.bundled
name: magic
preprocess: columns
