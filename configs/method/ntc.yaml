# Cuts the unlabelled rows' scores by mutual information (Teisseyre et al. 2025)
_target_: pu_bench.methods.thresholds.NTC
estimator: logistic  # linear_svm, rbf_svm, logistic, or {_target_: any classifier}
balance: ${trainer.balance}

_search_:
  space:
    C: [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 3.0, 10.0]
