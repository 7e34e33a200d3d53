# @package _global_
# Kiryo et al.'s MNIST experiment, in which uPU overfits, and Garg et al.'s 1 against 7
defaults:
  - override /dataset: mnist_full
  - override /prior: known

dataset:
  positive: [0, 2, 4, 6, 8]
split:
  test_size: 0.142857  # 10,000 of 70,000
labeling:
  frequency: 0.00339  # 100 rows
model:
  hidden: 100
trainer:
  balance: false  # the methods as published
  optimizer: adam
  lr: 0.001
  weight_decay: 0.005
  batch_size: 30000
  epochs: 100

experiment:
  report: pu_bench.report.studies.kiryo2017.STUDY
  extras:
    # Training is seeded, so a shorter run is an earlier moment of the long one.
    kiryo:
      method.risk: unbiased,kiryo
      trainer.epochs: 4,12,25,50,100
    garg2021:
      method: nnpu_sigmoid,tedn
      dataset.positive: "[1]"
      dataset.negative: "[7]"
      split.test_size: 0.209  # leaves 12,000 rows
      labeling.scenario: case_control
      labeling.frequency: 0.963  # 3,000 rows
      trainer.batch_size: 128
      trainer.weight_decay: 0.0005
      trainer.epochs: 20

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: nnpu_sigmoid
      seed: 0,1,2
