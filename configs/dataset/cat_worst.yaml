# A task of real_noise: cats in cifar10n, by the worst of three workers' labels
defaults: [cifar10n, _self_]
positive: [3]
observed: worse_label
