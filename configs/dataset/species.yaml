# Records of 30 Swiss trees beside random sites, tested on a survey. Only ranking is scored
_target_: pu_bench.data.real_marks.species
root: ~/.cache/pu-bench
download: true
tree: 1  # from 1 to 30
preprocess: auto
suggests: {scenario: case_control}
