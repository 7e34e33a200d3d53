# What the methods that minimise a PU risk share. Not a method: others include it.
defaults:
  - network@_here_

_target_: pu_bench.methods.risk.RiskMinimizer
tau: 2.0  # read only by a loss that takes it
patience: ${trainer.patience}
pseudo_labels: 0.0  # the weight of each semi-supervised term
consistency: 0.0
balance: ${trainer.balance}
