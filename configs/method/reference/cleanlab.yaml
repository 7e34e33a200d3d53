# cleanlab's confident learning over the same trees; it needs pip install cleanlab
_target_: cleanlab.classification.CleanLearning
clf: {_target_: sklearn.ensemble.HistGradientBoostingClassifier}
find_label_issues_kwargs: {n_jobs: 1}
