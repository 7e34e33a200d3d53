# Variational PU learning, which needs no prior (Chen et al. 2020)
defaults:
  - shared/network@_here_

_target_: pu_bench.methods.vpu.VPU
balance: ${trainer.balance}

_search_:
  authors:
    optimizer: adam
    lr: 0.0003
    momentum: 0.5
    weight_decay: 0.0
    schedule: cosine
    mixup: 0.1
    epochs: 40
    batch_size: 128
  space:
    mixup: [0.003, 0.03, 0.3]
