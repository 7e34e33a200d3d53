# A task of real_noise: trucks in cifar10n, by one worker's labels
defaults: [cifar10n, _self_]
positive: [9]
observed: random_label1
