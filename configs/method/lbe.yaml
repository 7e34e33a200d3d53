# Learns which positives get labelled, by EM (Gong et al. 2022)
defaults:
  - shared/network@_here_

_target_: pu_bench.methods.lbe.LBE
balance: ${trainer.balance}
