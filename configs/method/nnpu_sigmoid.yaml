# nnPU as first published, with the bounded sigmoid loss (Kiryo et al. 2017)
defaults:
  - shared/risk@_here_

_target_: pu_bench.methods.risk.RiskMinimizer
loss: sigmoid
risk: kiryo
