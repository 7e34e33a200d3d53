# Estimates the prior and discards that share of U, each epoch (Garg et al. 2021)
defaults:
  - shared/network@_here_

_target_: pu_bench.methods.tedn.TEDn
balance: ${trainer.balance}
