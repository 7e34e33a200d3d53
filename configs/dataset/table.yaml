# Your own CSV, JSON, Excel or Parquet file, with every row's true label
_target_: pu_bench.data.tables.table
file: ???
label: ???  # the column
positive: null  # its positive value, unless that is 1, true or yes
observed: null  # a column of noisy labels, for noise=observed
test_file: null  # a second file, whose rows are the test set
ignore: []
encoding: utf-8
separator: null
decimal: null
date_order: null
header_row: null
sheet: null
missing: null  # codes for an empty cell, such as [-9999]
no_header: false
preprocess: columns
