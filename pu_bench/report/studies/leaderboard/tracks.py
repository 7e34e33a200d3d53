"""One page that compares the boards in a report's folder. Each board leaves a file of its standing."""

from pathlib import Path

import pandas as pd

from pu_bench.report.entrants import references
from pu_bench.report.studies.leaderboard import yardsticks
from pu_bench.report.studies.leaderboard.board import Board
from pu_bench.report.studies.leaderboard.protocol import size
from pu_bench.report.studies.leaderboard.yardsticks import CEILING, ESTIMATES, FLOOR
from pu_bench.report.study import Chapter, DataFile, Page
from pu_bench.report.tables import Table
from pu_bench.report.wording import counted, in_words, listed, number, starred

STANDING = "standing.csv"
ABOUT = (
    "A track is one board, with its own data, labels and metric. Its means cannot be set against "
    "another's, so look at the places, and at the distance from the floor to the ceiling. The floor is "
    "plain boosting on the labels, and the ceiling is boosting on the true classes."
)

Tracks = dict[str, pd.DataFrame]  # each one's standing, by entrant


def standing(board: Board) -> DataFile:
    """What the comparison needs of one board."""
    rows = pd.DataFrame(index=pd.Index(board.order, name="method"))
    rows["place"] = board.main.ranks["place"]
    rows["mean"] = yardsticks.means(board).mean(skipna=False)
    rows["sees_true_labels"] = rows.index.isin(references(board.runs))
    rows["metric"], rows["over"] = in_words(board.asked.rank_by), size(board.ranked)
    if board.asked.overrides:
        rows["over"] += f", run with {' '.join(board.asked.overrides)}"
    rows["sign"] = board.asked.rank_by.sign
    text = "has each entrant's place, mean and estimates, from which the tracks are compared."
    return DataFile(
        board.asked.file(STANDING), text, rows.join(yardsticks.estimates(board)).reset_index()
    )


def compare(folder: Path) -> Page:
    files = sorted(folder.glob(f"*_{STANDING}"), key=lambda file: file.name.removesuffix(STANDING))
    tracks = {
        file.name.removesuffix(f"_{STANDING}"): pd.read_csv(
            file, converters={"method": str}
        ).set_index("method")
        for file in files
    }
    if not tracks:
        return Page("The tracks side by side", ["No board has a ranked run."], [])
    findings = [*map(_leader, tracks, tracks.values()), _steadiest(tracks), *_estimates(tracks)]
    content = [
        Chapter("Places", [ABOUT, _places(tracks)]),
        Chapter("Estimates", [_estimates_table(tracks)]),
    ]
    return Page("The tracks side by side", findings, content)


def _leader(name: str, track: pd.DataFrame) -> str:
    best = track["place"].idxmin()
    first, means = track.loc[best], track["mean"].dropna()
    leaders = listed(track.index[track["place"] == 1])
    sentence = f"On {name}, by {first['metric']} over {first['over']}, first is {leaders}."
    if not {best, FLOOR, CEILING} <= set(means.index) or best == FLOOR:
        return sentence
    rivals = means[track["place"].notna()].drop(FLOOR)
    below = (first["sign"] * (rivals - means[FLOOR]) < 0).sum()
    return (
        f"{sentence} The floor is {means[FLOOR]:#.3g}, {best} has {means[best]:#.3g}, and the ceiling is "
        f"{means[CEILING]:#.3g}. Worse than the floor by mean: {below} of {counted(len(rivals), 'entrant')}."
    )


def _steadiest(tracks: Tracks) -> str:
    """Among the entrants of every track: whose worst place is best, and whose place moves most."""
    places = (
        pd.DataFrame({name: track["place"] for name, track in tracks.items()})
        .dropna()
        .rank(method="min")
    )
    if len(tracks) < 2 or len(places) < 2:
        return ""
    worst, moves = places.max(axis=1), places.max(axis=1) - places.min(axis=1)
    sentence = (
        f"Among the {len(places)} entrants that are on every track, the steadiest is "
        f"{listed(worst.index[worst == worst.min()])}, with no place worse than {worst.min():.0f}."
    )
    mover = places.loc[moves.idxmax()]
    return sentence + (
        f" {mover.name} moves most among them, from place {mover.min():.0f} on {mover.idxmin()} to "
        f"{mover.max():.0f} on {mover.idxmax()}."
        if moves.max()
        else ""
    )


def _with_ranges(tracks: Tracks) -> pd.DataFrame:
    """A row for each track of each entrant that gives a range for π."""
    rows = pd.concat(tracks, names=["track"]).dropna(subset="prior_covered").reset_index()
    return rows.sort_values("method", kind="stable")


def _estimates(tracks: Tracks) -> list[str]:
    return [
        f"{starred(name, own['sees_true_labels'].any())}: the range for π holds the truth in "
        + "; ".join(
            f"{row.prior_covered:.0f}% of runs on {row.track}, with a mean error of "
            f"{row.prior_error:.1f} points"
            for row in own.itertuples()
        )
        + "."
        for name, own in _with_ranges(tracks).groupby("method")
    ]


def _places(tracks: Tracks) -> Table:
    numbers = pd.concat({name: own[["place", "mean"]] for name, own in tracks.items()}, axis=1)
    places = numbers.xs("place", axis=1, level=1)
    numbers = numbers.loc[(places / places.max()).mean(axis=1).sort_values(kind="stable").index]
    seeing = {name for track in tracks.values() for name in track.index[track["sees_true_labels"]]}
    shown = {"Method": [starred(name, name in seeing) for name in numbers.index]}
    for name in tracks:
        shown[name.removeprefix("leaderboard_")] = [
            number(place, ".0f") + ("" if pd.isna(mean) else f" ({mean:#.3g})")
            for place, mean in numbers[name].to_numpy()
        ]
    metrics = "; ".join(
        f"{own['metric'].iloc[0]} on {name}, over {own['over'].iloc[0]}"
        for name, own in tracks.items()
    )
    caption = f"Each entrant's place, and in brackets its mean: {metrics}. * sees true labels."
    numbers.columns = [f"{name}_{what}" for name, what in numbers.columns]
    return Table(
        caption, numbers.rename_axis("method").reset_index(), pd.DataFrame(shown), "tracks"
    )


def _estimates_table(tracks: Tracks) -> Table:
    rows = _with_ranges(tracks)
    shown = {
        "Method": list(map(starred, rows["method"], rows["sees_true_labels"])),
        "Track": rows["track"].str.removeprefix("leaderboard_").tolist(),
        **{heading: list(map(number, rows[key])) for key, heading in ESTIMATES.items()},
    }
    numbers = rows[["method", "track", *ESTIMATES]]
    sizes = " ".join(f"{name} is over {own['over'].iloc[0]}." for name, own in tracks.items())
    return Table(f"{yardsticks.CAPTION} {sizes}", numbers, pd.DataFrame(shown), "tracks_estimates")
