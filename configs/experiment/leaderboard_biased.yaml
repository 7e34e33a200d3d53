# @package _global_
# Labels that favour some positives, and of which some are wrong, on ten tables
defaults:
  - override /tuning: labels

rank_by: roc_auc  # biased labels do not fix the prior, and so fix no threshold
split:
  train_rows: 2000
tuning:
  trials: 5

experiment:
  report: pu_bench.report.toolkit.board
  extras:
    # Three methods for biased labels with their own thresholds, which are most of what they propose.
    published:
      method: pusb,pglin,ntc
      trainer.balance: false

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: grid_stability,landsat,letter,magic,nursery,page_blocks,pendigits,segment,thyroid,wine_quality
      labeling: obvious,hard,feature
      noise.rate: 0,0.2
      method: noise_stack,noise_aware,boosting,forest,elkan_noto,rank_pruning,nnpu,ramp,trunc_logistic,dist_pu,vpu,uu,lbe,sar_em,pusb,pglin,ntc,reference/plain_boosting,reference/boosting
      seed: 1000,1001,1002  # constants were chosen on lower seeds
