"""The usual way to rank a table's rows: pandas, and LightGBM in five folds."""

import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.model_selection import cross_val_predict

if __name__ == "__main__":
    frame = pd.read_csv("a.csv")
    X, s = frame.drop(columns="mark"), frame["mark"]
    X = X.astype(dict.fromkeys(X.select_dtypes("str"), "category"))
    scores = cross_val_predict(LGBMClassifier(verbose=-1), X, s, cv=5, method="predict_proba")
    frame.assign(score=scores[:, 1]).to_csv("usual.csv", index=False)
