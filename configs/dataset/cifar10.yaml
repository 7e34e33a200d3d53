# 60,000 colour images, vehicles against animals, through torchvision
_target_: pu_bench.data.images.cifar10
root: ~/.cache/pu-bench
download: true
positive: [0, 1, 8, 9]
negative: null  # null is all the other classes
usual_split: false  # true tests on the data set's own test images
preprocess: center_pixels
suggests: {batch_size: 256}
