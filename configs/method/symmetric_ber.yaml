# The balanced risk under a symmetric loss, which needs no prior (Charoenphakdee et al. 2019)
defaults:
  - shared/network@_here_

_target_: pu_bench.methods.symmetric_ber.SymmetricBER
loss: sigmoid  # or ramp, barrier_hinge
balance: ${trainer.balance}

_search_:
  authors:
    optimizer: adam
    lr: 0.0001
    weight_decay: 0.0001
    loss: barrier_hinge
    epochs: 40
    batch_size: 128
