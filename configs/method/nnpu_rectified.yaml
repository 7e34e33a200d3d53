# Algorithm 1 with the unbounded logistic loss: the paper's ablation
defaults:
  - shared/risk@_here_

_target_: pu_bench.methods.risk.RiskMinimizer
loss: logistic
risk: non_negative
