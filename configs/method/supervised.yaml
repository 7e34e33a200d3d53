# Reference: trained on the true labels
defaults:
  - shared/network@_here_

_target_: pu_bench.methods.references.Supervised
loss: logistic
tau: 2.0  # read only by a loss that takes it
balance: ${trainer.balance}
