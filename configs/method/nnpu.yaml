# Non-negative PU risk with the logistic loss and Kiryo et al.'s update
defaults:
  - shared/risk@_here_

_target_: pu_bench.methods.risk.RiskMinimizer
loss: logistic
risk: kiryo
