# A task of real_noise: noisy_agnews, with sports positive
defaults: [noisy_agnews, _self_]
positive: [1]
