# CIFAR-10's training images with crowd workers' wrong labels, cats against the rest
_target_: pu_bench.data.crowd.cifar10n
root: ~/.cache/pu-bench
download: true
positive: [3]  # 0 airplane, 1 automobile, 2 bird, 3 cat, 4 deer, 5 dog, 6 frog, 7 horse, 8 ship, 9 truck
observed: aggre_label  # or random_label1, random_label2, random_label3, worse_label
preprocess: center_pixels
suggests: {encoder: timm/resnet18.a1_in1k, size: 112, batch_size: 64, C: 0.003}
