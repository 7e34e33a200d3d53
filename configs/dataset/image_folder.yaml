# Your own image files, with a sub-folder for each class
_target_: pu_bench.data.image_folders.image_folder
root: ???
positive: ???  # the sub-folders' names
negative: null  # null is all the other classes
size: 64  # the height and width that each image is brought to
test_file: null  # a second folder, whose images are the test set
preprocess: center_pixels
