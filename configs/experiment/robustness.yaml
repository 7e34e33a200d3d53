# @package _global_
# Noise that depends on the features, and the paper's open ends as variations on nnpu
experiment:
  report: pu_bench.report.studies.robustness.STUDY
  extras:
    loss: {method: nnpu, method.loss: "savage,sigmoid,gce"}
    schedule: {method: nnpu, trainer.schedule: "step,cosine,restarts"}
    stopping: {method: nnpu, trainer.patience: 5, trainer.epochs: 50}
    pseudo_labels: {method: nnpu, method.pseudo_labels: 1}
    consistency: {method: nnpu, method.consistency: 10}

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: synthetic,heart,digits
      noise: contaminate,instance,subgroup
      noise.rate: 0.2,0.4
      prior: corrected
      method: nnpu,ramp,trunc_logistic,noise_aware,supervised
      seed: 0,1,2,3,4
