# Boosted trees of labelled against unlabelled rows
_target_: pu_bench.methods.trees.Trees
kind: boosting
balance: ${trainer.balance}

_search_:
  space:
    min_rows: [5, 20, 60]
    depth: [1, 2, 5]
