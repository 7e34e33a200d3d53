# A task of real_noise: noisy_agnews, with world positive
defaults: [noisy_agnews, _self_]
positive: [0]
