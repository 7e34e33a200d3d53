"""How `format_2/` was made. Never run it again with a later commit than the one that added it."""

from pathlib import Path

import numpy as np
import pandas as pd

from pu_bench import fit_table

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[2] / "examples"

if __name__ == "__main__":
    frame = pd.read_csv(EXAMPLES / "customers.csv")
    marked = frame["is_client"].astype(str).str.lower().isin(["1", "true", "yes"])
    low = frame["spend"] < frame["spend"].median()  # stands in for the true class
    frame["is_client"] = np.select([marked, low & (frame.index % 2 == 0)], ["yes", "no"], "")
    settings = {"negative": "no", "missing": -9999, "method": "weighted_logistic", "log": False}
    sheet = fit_table(frame, "is_client", **settings).to_check
    sheet["pu_is_positive"] = np.where(low[sheet.index], "no", "yes")
    found, folder = fit_table(frame, "is_client", checked=sheet, **settings), HERE / "format_2"
    found.save(folder)
    for file in folder.iterdir():
        if file.stem != "model":
            file.unlink()
    scores = found.predict(pd.read_csv(EXAMPLES / "new.csv"))
    scores[["pu_probability"]].to_csv(folder / "scores.csv", index=False)
