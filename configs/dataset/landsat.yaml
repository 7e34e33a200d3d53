# UCI: 6,435 patches of satellite images, positive if red soil or cotton
_target_: pu_bench.data.tables.bundled
name: landsat
preprocess: columns
