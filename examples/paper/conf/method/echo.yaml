# nnPU that is steady under blur, and from epoch to epoch
defaults:
  - shared/network@_here_
  - /model@model: two_heads

_target_: echo.Echo
balance: ${trainer.balance}
