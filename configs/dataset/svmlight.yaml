# Your own sparse files in svmlight format, with their true labels
_target_: pu_bench.data.text.svmlight
files: ???  # one path or a list
labelled: null  # a further file, whose rows are the labelled set
test_file: null  # a further file, whose rows are the test set
positive: 1
preprocess: tfidf  # none, for features that are not counts
