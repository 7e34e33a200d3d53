# A task of real_noise: cats in cifar10n, by one worker's labels
defaults: [cifar10n, _self_]
positive: [3]
observed: random_label1
