# Algorithm 1 with the ramp loss
defaults:
  - shared/risk@_here_

_target_: pu_bench.methods.risk.RiskMinimizer
loss: ramp
risk: non_negative
