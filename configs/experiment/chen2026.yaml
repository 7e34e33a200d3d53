# @package _global_
# The main table of PU-Bench (Chen et al. 2026), another project, by the protocol in its code
defaults:
  - override /model: lenet
  - override /prior: known

prior:
  offset: 0.024  # their prior is the share of positives in P and U together, where a label counts twice
labeling:
  frequency: 0.1
trainer:
  balance: false  # the methods as published
  optimizer: adam
  lr: 0.0003
  batch_size: 256
  epochs: 40
save: [curves]  # they choose the epoch by true classes, so the report shows what that can gain

experiment:
  report: pu_bench.report.studies.chen2026.STUDY

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: mnist_even,fashion_tops
      method: nnpu_sigmoid,chen2026/dist_pu
      seed: 2,25,42  # the first three of their ten
