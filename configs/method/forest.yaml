# A random forest of labelled against unlabelled rows
_target_: pu_bench.methods.trees.Trees
kind: forest
balance: ${trainer.balance}

_search_:
  space:
    min_rows: [2, 10, 25]
    depth: [4, 8, 16]
