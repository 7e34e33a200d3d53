# 5,502 text messages, with real marks from patterns for spam
_target_: pu_bench.data.real_marks.spam_rules
root: ~/.cache/pu-bench
download: true
preprocess: tfidf
