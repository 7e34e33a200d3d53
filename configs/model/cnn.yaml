# Two convolutions and a hidden layer, for images
_target_: pu_bench.training.networks.CNN
channels: 16
hidden: 64
