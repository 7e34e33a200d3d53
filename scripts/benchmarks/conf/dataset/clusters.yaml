_target_: scripts.benchmarks.noise.clusters
preprocess: standardize
