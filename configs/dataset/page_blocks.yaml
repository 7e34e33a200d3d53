# UCI: 5,393 blocks of scanned pages, positive if not text
_target_: pu_bench.data.tables.bundled
name: page_blocks
preprocess: columns
