# nnPU's order, cut at the prior's quantile (Kato et al. 2019)
defaults:
  - shared/risk@_here_

_target_: pu_bench.methods.pusb.PUSB
loss: logistic
risk: kiryo
