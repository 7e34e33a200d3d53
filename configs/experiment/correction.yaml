# @package _global_
# The noise-correcting methods and cleanlab on twelve real tables, against supervised boosting
experiment:
  report: pu_bench.report.studies.correction.STUDY

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: chess,grid_stability,letter,splice,thyroid,wine_quality,landsat,magic,nursery,page_blocks,pendigits,segment
      noise.rate: 0,0.2,0.4
      method: noise_stack,noise_aware,reference/cleanlab,reference/boosting
      seed: 1000,1001,1002,1003,1004  # constants were chosen on lower seeds
