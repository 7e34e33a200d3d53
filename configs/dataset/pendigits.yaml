# UCI: 10,992 pen-written digits, positive if 3, 6 or 8
_target_: pu_bench.data.tables.bundled
name: pendigits
preprocess: columns
