defaults:
  - _self_
  - dataset: synthetic
  - encoder: none
  - labeling: random
  - noise: contaminate
  - method: nnpu
  - model: mlp
  - prior: corrected
  - tuning: none
  - experiment: null
  - override hydra/sweeper: stacked
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

seed: 0
device: auto  # auto, cpu or cuda

split:
  test_size: 0.3
  validation_size: 0.0  # the share of training rows held out for validation/criterion
  train_rows: null  # keep at most this many training rows, drawn at random from each class
  prior: null  # drop rows of one class at random, until this share is positive

labeling:
  frequency: 0.5  # the share of training positives that get a label
  count: null  # the number of them, in place of the share
  scenario: ${oc.select:dataset.suggests.scenario,single_set}  # or case_control
  bias: 0.0  # the strength of labeling=obvious, which it chooses if no labelling is named
  checked: 0  # training rows whose true class is given to the methods that can use it

noise:
  rate: 0.0

prior:
  offset: 0.0  # added to the prior, to see how much it matters

tuning:
  trials: 8  # under tuning=labels or oracle, the settings that each method gets to try
  metric: ${rank_by}  # what it chooses by; null is the mean of the estimated accuracy and AUC
  space: null  # replaces the method's search space, as in {lr:[0.001,0.01]}

# These reach the methods that have such a setting.
trainer:
  epochs: 10
  lr: 0.01
  batch_size: ${oc.select:dataset.suggests.batch_size,64}
  momentum: 0.9
  weight_decay: 0.0001
  optimizer: sgd  # or adam
  schedule: constant  # or step, cosine, restarts
  precision: float32  # bfloat16 is faster on wide data, and changes results
  patience: null  # stop this many epochs after the held-out PU risk was lowest
  balance: auto  # suit rare positives and few labels; false is each method as published

metrics: []  # further ones to log and show, as in [brier,ece,my_file.my_metric]
rank_by: null  # the metric behind a board's places and a sweep's conclusion; null is accuracy
baseline: null  # the method a sweep's differences are taken against; by default its first
save: []  # what each run also keeps: any of [scores,model,curves]
force: false  # train finished cells again
dry_run: false  # list what would be trained and reused, and stop
workers: null  # processes for a sweep: by default one a core, up to 8; 0 trains in this one
output_dir: outputs
tracking:
  uri: ${oc.env:MLFLOW_TRACKING_URI,null}  # null is <output_dir>/mlflow.db
  also: []  # further stores that report reads

hydra:
  # MLflow keeps each run's config, so Hydra needs no folder for a run.
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: ${output_dir}/sweeps/${now:%Y-%m-%d_%H-%M-%S_%f}
