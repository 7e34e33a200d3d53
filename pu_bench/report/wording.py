"""Numbers and names as text, and the sentences that several studies say about their runs."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from pu_bench.metrics import Metric
from pu_bench.report.runs import percent
from pu_bench.report.statistics import Estimate

PUBLISHED = "paper"  # the heading of a column of published figures
BLANK = "–"


def number(value: float, style: str = ".1f") -> str:
    """The value in a format, or a dash if it is unknown."""
    return BLANK if pd.isna(value) else format(value, style)


def p_text(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def in_words(metric: Metric) -> str:
    """A metric's name inside a sentence."""
    words = {"pr_auc": "average precision", "brier": "the Brier score"}.get(metric.name)
    is_plain = metric.is_share and metric.heading[1:].islower()
    return words or (metric.heading.lower() if is_plain else metric.heading)


def heading_of(metric: Metric) -> str:
    """A metric's name over a column, with an arrow if lower is better."""
    return metric.heading if metric.higher_is_better else f"{metric.heading} ↓"


def decimals(values: pd.Series | pd.DataFrame, metric: Metric) -> int:
    """One for a percentage, and otherwise enough for the largest value to have three digits."""
    largest = np.nanmax(np.abs(values.to_numpy(float)), initial=0)
    return (
        1
        if metric.is_share or not largest
        else int(np.clip(2 - np.floor(np.log10(largest)), 0, 15))
    )


def spread(mean: float, std: float, digits: int = 1) -> str:
    """As in "91.2 ± 0.4", with as much of it as is known."""
    return number(mean, f".{digits}f") + ("" if pd.isna(std) else f" ± {std:.{digits}f}")


def signed(points: float, digits: int = 1) -> str:
    """As in "+1.2" and "−0.3". What rounds to zero has a plus."""
    return number(points, f"+z.{digits}f").replace("-", "−")


def with_interval(gap: Estimate, digits: int = 1) -> str:
    """As in "+1.2 (−0.3, +2.7)"."""
    mean, low, high = (signed(value, digits) for value in (gap.mean, gap.low, gap.high))
    return f"{mean} ({low}, {high})" if gap.n > 1 else mean


def counted(count: int, noun: str) -> str:
    """As in "1 run" and "2 runs"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(names: Iterable[str], most: int | None = 8) -> str:
    """Names in a sentence, with the end of a long list as a count."""
    names = list(names)
    named = names[:most]
    more = f" and {len(names) - len(named)} more" if named != names else ""
    return ("; " if any("," in name for name in named) else ", ").join(named) + more


def starred(name: str, sees_true_labels: bool) -> str:
    """The name, with the mark of a method that sees true labels if it is one."""
    return f"{name}*" if sees_true_labels else str(name)


def paragraph(*sentences: str) -> str:
    """The sentences that are not empty, as one text."""
    return " ".join(filter(None, sentences))


def without_a_mean(names: Iterable[str], means: pd.Series) -> str:
    """A sentence to append, which names those that a comparison of `means` had to pass over."""
    lacking = [str(name) for name in dict.fromkeys(names) if name not in means.index]
    return f" Not compared, for want of finished runs: {', '.join(lacking)}." if lacking else ""


def learnt_backwards(runs: pd.DataFrame, sentence: str) -> str:
    """The sentence, with how many runs rank backwards in place of its {}. Empty if none finished."""
    areas = percent(runs, "roc_auc").dropna()
    count = f"ROC-AUC is below one half in {(areas < 50).sum()} of {counted(len(areas), 'run')}"
    return sentence.format(count) if len(areas) else ""
