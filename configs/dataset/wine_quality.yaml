# UCI: 5,320 wines, positive if rated 7 or more
_target_: pu_bench.data.tables.bundled
name: wine_quality
preprocess: columns
