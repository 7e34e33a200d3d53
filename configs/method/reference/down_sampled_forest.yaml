# A random forest whose trees draw as many unlabelled rows as labelled ones
_target_: pu_bench.methods.references.DownSampledForest
n_estimators: 300
