# UCI: 3,085 patients, positive if hypothyroid
_target_: pu_bench.data.tables.bundled
name: thyroid
preprocess: columns
