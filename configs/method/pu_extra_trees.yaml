# Random trees that minimise the PU risk (Wilton et al. 2022)
_target_: pu_bench.methods.extra_trees.PUExtraTrees
balance: ${trainer.balance}

_search_:
  authors:
    n_estimators: 100
    min_rows: 2
  space:
    min_rows: [5, 10, 40, 80]
    n_estimators: [25, 50]
