"""What a report of your own may use. It is a function from `runs`, and `asked`, to a `Page`."""

from pu_bench.report.figures import Chart, panels
from pu_bench.report.statistics import measured, summarise
from pu_bench.report.studies.leaderboard.page import STUDY as board
from pu_bench.report.study import Asked, Chapter, Folded, Page, Study
from pu_bench.report.tables import Table, summary_table
from pu_bench.report.versus import versus

__all__ = [
    "Asked",
    "Chapter",
    "Chart",
    "Folded",
    "Page",
    "Study",
    "Table",
    "board",
    "measured",
    "panels",
    "summarise",
    "summary_table",
    "versus",
]
