# Classifiers of P against draws from U, averaged (Mordelet and Vert 2014)
_target_: pu_bench.methods.bagging.Bagging
estimator: linear_svm  # linear_svm, rbf_svm, logistic, or {_target_: any classifier}
balance: ${trainer.balance}

_search_:
  space:
    C: [0.001, 0.01, 0.1, 1.0]
    estimator: [linear_svm, logistic]
