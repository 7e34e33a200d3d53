# @package _global_
# Marks that the world made, as they are. All but diabetes are downloaded
defaults:
  - override /noise: observed
  - override /tuning: labels

rank_by: roc_auc  # these marks do not fix the prior, and so fix no threshold
labeling:
  frequency: 1.0
tuning:
  trials: 5

experiment:
  report: pu_bench.report.toolkit.board
  extras:
    checked:
      method: noise_stack,noise_aware
      labeling.checked: 200
    # Its training rows have no true classes, so it has no ceiling, and is ranked apart.
    species:
      dataset: species
      dataset.tree: range(1,31)
      method: noise_stack,noise_aware,nnpu,reference/plain_boosting,reference/down_sampled_forest
      tuning: none
      seed: 1000,1001,1002

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: diabetes,defects,kidney,kepler,spam_rules
      method: noise_stack,noise_aware,boosting,forest,pu_extra_trees,elkan_noto,rank_pruning,nnpu,ramp,trunc_logistic,dist_pu,vpu,uu,lbe,sar_em,pusb,pglin,ntc,reference/plain_boosting,reference/boosting
      seed: 1000,1001,1002,1003,1004  # constants were chosen on lower seeds
