# UCI: 3,196 chess endgames, positive if White cannot win
_target_: pu_bench.data.tables.bundled
name: chess
preprocess: columns
