"""The small convolutional network that PU-Bench trains on MNIST and Fashion-MNIST."""

import torch
from torch import nn


def lenet() -> nn.Module:
    """Two 5 × 5 convolutions, each with pooling, and 50 hidden units, for grey images of 28 × 28 pixels.

    Examples
    --------
    >>> lenet()(torch.zeros(3, 1, 28, 28)).shape
    torch.Size([3, 1])
    """
    first, second = nn.Conv2d(1, 10, 5), nn.Conv2d(10, 20, 5)
    pooled = [layer for each in (first, second) for layer in (each, ChannelsLastPool(), nn.ReLU())]
    return nn.Sequential(*pooled, nn.Flatten(), nn.Linear(320, 50), nn.ReLU(), nn.Linear(50, 1))


class ChannelsLastPool(nn.Module):
    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        # On a CPU, pooling is several times as quick with the channels last.
        return nn.functional.max_pool2d(maps.contiguous(memory_format=torch.channels_last), 2)
