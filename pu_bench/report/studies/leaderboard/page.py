"""The leaderboard's page: its chapters, and the words that explain them."""

import pandas as pd

from pu_bench.report.runs import is_past_the_limit
from pu_bench.report.studies.leaderboard import (
    species,
    tables,
    thresholds,
    tracks,
    tuning,
    yardsticks,
)
from pu_bench.report.studies.leaderboard.board import Board
from pu_bench.report.studies.leaderboard.figures import draw_differences, draw_ranks, draw_scores
from pu_bench.report.studies.leaderboard.findings import about_tests, findings
from pu_bench.report.studies.leaderboard.protocol import protocol
from pu_bench.report.study import Asked, Block, Chapter, DataFile, Folded, Html, Page, Study
from pu_bench.report.versus import versus_table
from pu_bench.report.wording import in_words, paragraph

RANKS = (
    "An entrant is a method, or one with other settings, such as another estimate of the share of "
    "positives π. Entrants are ranked on each problem: one data set, seed, labelling and noise rate η. "
    "Rank 1 is the best, and each data set weighs the same in a mean. A failed run ranks last, and "
    "in accuracy a run that predicts one class comes just before it. A run "
    "that is missing or outdated has no rank, so entrants are ranked only on problems that they all "
    "ran. Methods that see true labels are references: they take no place and enter no test, unless "
    "nothing else can be ranked."
)
INTERVALS = (
    "A 95% interval comes from drawing the data sets again with replacement, and the seeds within "
    "each. It shows how far a result hangs on the choice of both."
)
ONE_DATASET = "With one data set, an interval draws only the seeds again, and speaks of it alone."
NOTES = (
    "The column p, where there are enough data sets for it, is explained under the tests. An entrant "
    "that lacks a result has no mean there."
)
UNEVEN = "A noise rate's column leaves out the data sets on which it is past the limit η = 1 − π."
OTHER_MEASURES = (
    "Accuracy depends on where a method puts its threshold. ROC-AUC and average precision judge only how it "
    "orders the rows. ROC-AUC is the chance that a positive scores above a negative. Average "
    "precision is the share of positives among the rows that score at least as high as a positive, "
    "averaged over the positives."
)
TESTS = (
    "The tests take one number from each data set: the entrant's mean score, in which a failed run "
    "counts as 0, as does the accuracy of a run that predicts one class. In a measure that is no "
    "share, a failed run counts as the worst of all. "
    "Seeds and noise rates share their data, so they are no further evidence. Friedman's "
    "test asks whether the entrants differ at all. If they do, Wilcoxon's signed-rank test compares "
    "two by their gaps on each data set. Its p is the chance of so one-sided a result between equals. "
    "Holm's correction raises each p of a family of tests, so that the chance of any false finding in "
    "the family is at most 5%. A difference is significant if its corrected p is at most 0.05. One "
    "that is not may still be real."
)
FAMILIES = (
    "The tables use the small family of each entrant against the best. It finds more, but leans "
    "towards the best, which is picked on the same results. The diagram uses the family of all pairs, "
    "which is stricter and favours nobody."
)
OWN_FAMILY = "An entrant that was trained here has its own family: itself against each other one."
PAIRS = (
    "has every pair by each measure: the first one's mean lead, the data sets that it wins "
    "and loses, p before and after the correction for all pairs, and the significantly better one."
)
TRACKS = Html('<a href="tracks.html">One page compares the tracks</a> that this folder holds.')
PAST = (
    "At η = 1 − π, the labelled rows hold no greater share of positives than the data does. Past it, "
    "the labels point the wrong way, and a method that learns nothing can outrank one that follows "
    "them. So these runs are in no rank, test or mean over data sets."
)


def present(runs: pd.DataFrame, asked: Asked) -> Page:
    runs = runs.assign(past=is_past_the_limit(runs))
    board = Board.of(runs, asked)
    within, past = tables.tables_by_rate(board)
    tuning_findings, about_tuning = tuning.chapter(runs, asked)
    species_findings, about_species = species.chapter(runs, asked)
    by_rate = Folded(f"{asked.rank_by.heading} at each noise rate", [within])
    rivals = versus_table(board.ranked, asked, board.newcomers)
    chapters: dict[tuple[str, str], list[Block]] = {
        ("The ranks", "ranks"): _ranks(board),
        ("Against each rival", "versus"): [rivals] if rivals else [],
        ("Which differences are real", "tests"): _tests(board),
        ("Each data set", "datasets"): [*_scores(board), by_rate],
        ("The estimates of π and η", "estimates"): _estimates(board),
        ("Thresholds as published", "thresholds"): thresholds.chapter(runs, asked),
        ("Species", "species"): about_species,
        ("Tuning", "tuning"): about_tuning,
        ("Past η = 1 − π", "past"): [PAST, past] if past else [],
    }
    content = [
        Chapter(heading, blocks, f"{asked.name}-{anchor}")
        for (heading, anchor), blocks in chapters.items()
        if blocks
    ]
    title = "The leaderboard" if asked.name == "leaderboard" else f"The board of {asked.name}"
    return Page(title, [*findings(board), *species_findings, *tuning_findings], content)


STUDY = Study(present, part_axes=("tuning",), takes_rivals=True, overview=tracks.compare)


def _ranks(board: Board) -> list[Block]:
    main = tables.main_table(board)
    if not board.standings:
        return [RANKS, main]
    return [
        RANKS,
        protocol(board.ranked),
        INTERVALS if board.main.datasets > 1 else ONE_DATASET,
        main,
        paragraph(NOTES, main.legend, UNEVEN if len(board.past) else ""),
        OTHER_MEASURES,
        *(draw_ranks(board, axis) for axis in (None, *board.further_axes)),
        Folded("Ranks by each measure", [tables.ranks_table(board)]),
        Folded("Means of each measure", [tables.means_table(board)]),
        tracks.standing(board),
        TRACKS,
    ]


def _estimates(board: Board) -> list[Block]:
    table = yardsticks.estimates_table(board) if board.standings else None
    return [table] if table else []


def _tests(board: Board) -> list[Block]:
    if not board.standings or board.main.pairs.empty:
        return []
    others = [
        Folded(f"The diagram by {in_words(other.metric)}", [draw_differences(board, other)])
        for other in board.others
        if other.can_test_all
    ]
    return [
        TESTS,
        f"{FAMILIES} {OWN_FAMILY}" if board.newcomers else FAMILIES,
        about_tests(board.main),
        draw_differences(board, board.main),
        *others,
        DataFile(board.asked.file("pairs.csv"), PAIRS, tables.pairs_frame(board)),
    ]


def _scores(board: Board) -> list[Block]:
    runs = board.compared if board.standings else board.past
    if runs.empty:
        return []
    metrics = board.asked.rank_by, tables.second_metric(board)
    return [
        "" if board.standings else "All of these are at or past η = 1 − π.",
        *(draw_scores(board, runs, metric) for metric in metrics),
    ]
