# @package _global_
# Positives cut to 1, 2 and 5%, which leaves 10 to 100 labels: too few to hold out for tuning
rank_by: pr_auc  # calling every row negative is 95 to 99% accurate here
split:
  train_rows: 4000

experiment:
  report: pu_bench.report.toolkit.board

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      # Those with enough negatives to leave ten labels at 1%.
      dataset: mnist,grid_stability,landsat,letter,magic,nursery,page_blocks,pendigits,thyroid,wine_quality
      split.prior: 0.01,0.02,0.05
      noise.rate: 0,0.2
      method: noise_stack,noise_aware,boosting,forest,pu_extra_trees,elkan_noto,rank_pruning,nnpu,ramp,trunc_logistic,dist_pu,vpu,uu,lbe,sar_em,pusb,pglin,ntc,reference/plain_boosting,reference/boosting
      seed: 1000,1001,1002  # constants were chosen on lower seeds
