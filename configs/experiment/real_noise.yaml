# @package _global_
# Crowd workers' wrong labels on ten tasks, beside uniform noise at the same rate
defaults:
  - override /prior: bbe

trainer:
  balance: false  # it tests the paper's claim, and so takes the paper's risks and prior

experiment:
  report: pu_bench.report.studies.real_noise.STUDY
  extras:
    # The paper's own learning rate. On embeddings uPU diverges at it, hence the lower one below.
    paper_rate:
      method: nnpu,nnpu_rectified,ramp,trunc_logistic,supervised
      trainer.lr: 0.01
    # The true classes of a few rows show the errors that look like positives.
    checked:
      method: noise_aware
      noise: observed
      labeling.checked: 200

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: news_world,news_sports,news_business,news_science,cat_random,cat_worst,truck_random,truck_worst,hoofed_random,hoofed_worst
      encoder: suggested
      noise: observed,matched
      method: upu,nnpu,nnpu_rectified,ramp,trunc_logistic,noise_aware,noise_aware_known,supervised
      trainer.lr: 0.001
      seed: 1,2,3,4,5  # the rate was chosen on seed 0
