# The risk from two mixtures, P with its wrong labels and U, kept non-negative (Lu et al. 2020)
defaults:
  - shared/network@_here_

_target_: pu_bench.methods.uu.UU
prior: null  # null estimates the two together, whatever the group prior says
noise_rate: null
balance: ${trainer.balance}

_search_:
  authors:
    optimizer: sgd
    lr: 0.001
    momentum: 0.0
    weight_decay: 0.0002
    slope: 1.0
    epochs: 40
    batch_size: 128
  space:
    slope: [0.0, -0.5, -1.0]
