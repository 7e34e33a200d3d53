# A random forest of labelled against unlabelled rows
_target_: pu_bench.methods.trees.Trees
kind: forest
