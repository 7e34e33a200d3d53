# UCI: 18,668 printed letters, positive if a vowel
_target_: pu_bench.data.tables.bundled
name: letter
preprocess: columns
