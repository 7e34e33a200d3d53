# @package _global_
# Echo against three rivals, when textbook cases are labelled and labels slip next door
defaults:
  - override /noise: next_door

split:
  train_rows: 600
metrics: [problem.reading, brier]
rank_by: reading

experiment:
  report: results.present

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: heart,breast_cancer,chess,landsat,letter,magic,segment,thyroid
      labeling: random,textbook
      noise.rate: 0,0.2
      method: echo,nnpu,lbe,forest
      seed: 0,1
