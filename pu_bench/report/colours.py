"""Each method's one colour, for our figures, our pages and MLflow's UI."""

import zlib
from collections.abc import Hashable, Iterable
from typing import TypeVar

Name = TypeVar("Name", bound=Hashable)

# The paper's methods have Okabe and Ito's palette, which is safe for colour-blind readers. Each later
# one has the colour that lay farthest, in CIELAB, from all before it. Markers tell them apart too.
OF_METHODS = {
    "upu": "#E69F00", "nnpu": "#0072B2", "nnpu_rectified": "#56B4E9", "ramp": "#D55E00",
    "trunc_logistic": "#009E73", "naive": "#999999", "supervised": "#000000",
    "noise_aware": "#AA3377", "noise_aware_known": "#CC79A7",
    "noise_stack": "#44CC33", "boosting": "#FF0044", "noise_corrected": "#663300", "forest": "#AA66FF",
    "bagging": "#EEAA77", "biased_svm": "#FF11AA", "dist_pu": "#9999FF", "elkan_noto": "#334422",
    "elkan_noto_weighted": "#990011", "holistic_pu": "#554455", "lbe": "#FF88FF",
    "nnpu_sigmoid": "#0066EE", "ntc": "#88CC77", "pglin": "#006677", "pu_extra_trees": "#BB11BB",
    "pubn": "#DD0066", "pusb": "#99BB00", "rank_pruning": "#BBBB88", "robust_pu": "#BBAADD",
    "sar_em": "#EE6655", "self_pu": "#997755", "symmetric_ber": "#665599", "tedn": "#996600",
    "two_step": "#EEAAAA", "uu": "#555500", "vpu": "#008800", "weighted_logistic": "#773333",
    "reference/boosting": "#CC0000", "reference/plain_boosting": "#FF66AA",
    "reference/cleanlab": "#6611AA", "reference/down_sampled_forest": "#00CC77",
}  # fmt: skip
# Tol's muted palette, for a user's methods and for lines that are no methods.
SPARE = ("#332288", "#CC6677", "#117733", "#882255", "#44AA99", "#999933", "#AA4499")


def colour_of(name: Hashable) -> str:
    return colours_of([name])[name]


def colours_of(names: Iterable[Name]) -> dict[Name, str]:
    """A colour for each line of a figure. A name picks its spare one, or the next if that is taken.

    Examples
    --------
    >>> colours_of(["ramp", "mine"]) == {"ramp": "#D55E00", "mine": colour_of("mine")}
    True
    """
    colours: dict[Name, str] = {}
    for name in dict.fromkeys(names):
        first = zlib.crc32(str(name).encode(errors="replace")) % len(SPARE)
        in_turn = SPARE[first:] + SPARE[:first]
        least_used = min(in_turn, key=list(colours.values()).count)
        colours[name] = OF_METHODS.get(str(name), least_used)
    return colours
