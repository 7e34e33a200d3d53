# @package _global_
# Every method, tuned without negatives, and ranked over the data sets that need no download
defaults:
  - override /tuning: labels

split:
  train_rows: 2000
tuning:
  trials: 5

experiment:
  report: pu_bench.report.toolkit.board
  extras:
    # The paper's bounded losses, and their baseline, with the prior that wrong labels inflate.
    other_prior:
      method: nnpu,ramp,trunc_logistic
      prior: bbe
    floor_and_ceiling:
      method: reference/plain_boosting,reference/boosting
    # What tuning gains, and what it would gain if it could see the true classes.
    tuning:
      tuning: none,oracle
      seed: 1000

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: synthetic,heart,breast_cancer,digits,mnist,chess,grid_stability,landsat,letter,magic,nursery,page_blocks,pendigits,segment,splice,thyroid,wine_quality
      noise.rate: 0,0.2,0.4
      method: glob(*)
      seed: 1000,1001,1002  # the criterion and the search spaces were chosen on lower seeds
