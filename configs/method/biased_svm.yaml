# An SVM whose errors on unlabelled rows cost less (Liu et al. 2003)
_target_: pu_bench.methods.weighted.BiasedSVM
estimator: linear_svm  # linear_svm, rbf_svm, logistic, or {_target_: any classifier}
balance: ${trainer.balance}

_search_:
  space:
    C_unlabelled: [0.0003, 0.003, 0.03]
    weight_ratio: [0.5, 1.0, 2.0]
