# Find reliable negatives, then learn the labelled rows against them
_target_: pu_bench.methods.two_step.estimator.TwoStep
step1: rocchio  # or naive_bayes, spy, one_dnf
step2: svm  # or em, svm_iterative, svm_select
estimator: linear_svm  # linear_svm, rbf_svm, logistic, or {_target_: any classifier}
balance: ${trainer.balance}

_search_:
  space:
    step1: [rocchio, naive_bayes, spy, one_dnf]
    step2: [svm, em]
