# 70,000 images of clothes, tops against the rest, through torchvision
_target_: pu_bench.data.images.fashion_mnist
root: ~/.cache/pu-bench
download: true
positive: [0, 2, 4, 6]
negative: null  # null is all the other classes
usual_split: false  # true tests on the data set's own test images
preprocess: center_pixels
suggests: {batch_size: 256}
