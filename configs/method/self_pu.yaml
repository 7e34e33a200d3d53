# nnPU with self-paced labels and two students (Chen et al. 2020)
defaults:
  - shared/network@_here_

_target_: pu_bench.methods.self_pu.SelfPU
balance: ${trainer.balance}
