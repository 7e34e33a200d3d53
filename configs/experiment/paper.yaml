# @package _global_
# Awasthi and Danso's grid under four readings, with the τ sweep, ablation and references
defaults:
  - override /prior: bbe

trainer:
  balance: false  # the risks as the paper has them

experiment:
  report: pu_bench.report.paper.page.STUDY
  # Further grids, each of which pins some axes of the main one.
  extras:
    tau:
      method: trunc_logistic
      noise.rate: 0.2
      method.tau: 1,1.5,2,2.5,3
    offset:
      method: ramp,trunc_logistic
      noise.rate: 0.2
      prior.offset: -0.05,0.05
    ours:
      method: noise_aware,noise_aware_known
      noise: contaminate

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: synthetic,heart,mnist
      noise: contaminate,hide
      prior: bbe,known
      noise.rate: 0,0.2,0.4,0.6
      method: upu,nnpu,nnpu_rectified,ramp,trunc_logistic,naive,supervised
      seed: 0,1,2,3,4
