# Your own .npz file of numbers, images or texts in X, with the true classes in y
_target_: pu_bench.data.npz.arrays
file: ???
positive: null  # the positive classes, unless y holds 1 and 0, or 1 and -1
observed: null  # the name of an array of noisy labels, for noise=observed
test_file: null  # a second file, whose rows are the test set
preprocess: auto  # as an estimator prepares its rows; texts become tf-idf
