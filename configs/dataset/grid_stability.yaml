# UCI: 10,000 simulated power grids, positive if stable
_target_: pu_bench.data.tables.bundled
name: grid_stability
preprocess: columns
