# @package _global_
# Every method across data sets and noise rates, and two_step's 16 pairs
experiment:
  report: pu_bench.report.studies.survey.STUDY
  extras:
    pairs:
      method: two_step
      method.step1: rocchio,naive_bayes,spy,one_dnf
      method.step2: svm,em,svm_iterative,svm_select

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: synthetic,heart,breast_cancer,digits
      noise.rate: 0,0.2,0.4
      method: glob(*)
      seed: 0,1,2,3,4
