# A task of real_noise: deer and horses in cifar10n, by the worst of three workers' labels
defaults: [cifar10n, _self_]
positive: [4, 7]
observed: worse_label
