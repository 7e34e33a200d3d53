# All 70,000 MNIST images, through torchvision
_target_: pu_bench.data.images.mnist_full
root: ~/.cache/pu-bench
download: true
positive: [0]
negative: null  # null is all the other classes
usual_split: false  # true tests on the data set's own test images
preprocess: center_pixels
suggests: {batch_size: 256}
