# Unbiased PU risk with the logistic loss (eq. 2)
defaults:
  - shared/risk@_here_

_target_: pu_bench.methods.risk.RiskMinimizer
loss: logistic
risk: unbiased
