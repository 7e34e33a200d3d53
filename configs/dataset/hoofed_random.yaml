# A task of real_noise: deer and horses in cifar10n, by one worker's labels
defaults: [cifar10n, _self_]
positive: [4, 7]
observed: random_label1
