_target_: scripts.benchmarks.noise.sms
preprocess: tfidf
