# Matches the mean prediction to the prior (Zhao et al. 2022)
defaults:
  - shared/network@_here_

_target_: pu_bench.methods.dist_pu.DistPU
balance: ${trainer.balance}
