# Rows weighted by a first network; takes biased negatives (Hsieh et al. 2019)
defaults:
  - shared/network@_here_

_target_: pu_bench.methods.pubn.PUbN
balance: ${trainer.balance}
