# A task of real_noise: trucks in cifar10n, by the worst of three workers' labels
defaults: [cifar10n, _self_]
positive: [9]
observed: worse_label
