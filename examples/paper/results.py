"""The paper's table and figure."""

from pu_bench.report.toolkit import Chapter, Chart, Page, board, measured, panels, versus


def present(runs, asked):
    means = runs.assign(y=measured(runs, asked.rank_by))
    # A seed's mean over the data sets is one point, so the bands show the spread over seeds.
    keys = ["method", "labeling", "noise.rate", "seed", "sees_true_labels"]
    means = means.groupby(keys, as_index=False, sort=False)["y"].mean()
    figure = panels(means, means["y"], "Share of the list to read", panel="labeling")
    chart = Chart(asked.file("figure"), figure, "Reading needed for 90% of the positives.")
    ranked = board.present(runs, asked)
    content = [versus(runs, asked), chart, Chapter("The board", ranked.content)]
    return Page("Echoes of textbook cases", ranked.findings, content)
