# Elkan and Noto's SVM, in which each unlabelled row counts twice
_target_: pu_bench.methods.elkan_noto.WeightedElkanNoto
estimator: linear_svm  # linear_svm, rbf_svm, logistic, or {_target_: any classifier}
balance: ${trainer.balance}

_search_:
  space:
    C: [0.0003, 0.001, 0.003, 0.01]
    estimator: [linear_svm, logistic]
