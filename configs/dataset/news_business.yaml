# A task of real_noise: noisy_agnews, with business positive
defaults: [noisy_agnews, _self_]
positive: [2]
