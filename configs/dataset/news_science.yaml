# A task of real_noise: noisy_agnews, with science positive
defaults: [noisy_agnews, _self_]
positive: [3]
