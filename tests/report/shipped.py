"""Write a shipped experiment's report from invented runs."""

import yaml

from pu_bench.components import options
from pu_bench.report import writing
from pu_bench.report.study import Asked

STUDIES = {
    name: writing.find_study(yaml.safe_load(text)["experiment"]["report"])
    for name, text in options("experiment").items()
}


def write_study(name, runs, overrides, folder, **asked):
    return writing.write_study(STUDIES[name], runs, Asked(name, **asked), overrides, folder)
