"""The files that `save=[...]` adds to a run."""

import pandas as pd

from pu_bench.experiments.running.execution import Outcome
from pu_bench.experiments.store.models import model_files
from pu_bench.experiments.store.runs import SCORES


def evidence(outcome: Outcome, save: list[str]) -> tuple[dict[str, bytes], dict[str, str]]:
    """The files by path, and the tags that say what was saved."""
    files, tags = {}, {"saved": ",".join(sorted(set(save)))} if save else {}
    if "scores" in save:
        files[SCORES] = pd.DataFrame(outcome.test_rows).to_csv(index=False).encode()
    if "model" in save and outcome.model:
        try:
            files |= model_files(*outcome.model)
        except Exception as error:  # a user's object may raise anything
            tags["model_not_saved"] = " ".join(str(error).split())
    return files, tags
