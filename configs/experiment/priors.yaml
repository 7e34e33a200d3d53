# @package _global_
# Each prior estimator's error against noise, and nnpu's accuracy with it
experiment:
  report: pu_bench.report.studies.priors.STUDY

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: synthetic,heart,breast_cancer,digits,mnist
      prior: glob(*,exclude=[known,fixed])
      noise.rate: 0,0.2,0.4
      seed: 0,1,2,3,4
