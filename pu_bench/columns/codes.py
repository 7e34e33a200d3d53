"""Numbers such as -9999, which people and programs write in place of a missing value."""

import numpy as np

_NINES = [float("9" * digits + end) for digits in range(2, 11) for end in ("", ".9", ".99")]
_OTHERS = [998, 9998, 888, 8888, 777, 7777, 32767, 65535, 2**31 - 1, 1e20, 1e30]
USUAL_CODES = frozenset(
    [sign * code for code in (*_NINES, *_OTHERS) for sign in (1, -1)]
    + [255, -1, -9, -88, -77, -128, -32768, -(2**31)]
)
HUGE = 1e36  # rasters and netCDF files fill with about the largest 32-bit number


def codes_in(numbers: np.ndarray) -> list[float]:
    """The usual codes that stand apart from a column's other numbers."""
    ends = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    if not any(end in USUAL_CODES or abs(end) > HUGE for end in ends):
        return []
    distinct, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    is_code = np.isin(distinct, list(USUAL_CODES)) | (np.abs(distinct) > HUGE) & (counts > 2)
    found = zip(distinct[is_code].tolist(), counts[is_code].tolist(), strict=True)
    return [code for code, count in found if _stands_apart(code, count, distinct[~is_code])]


def _stands_apart(code: float, count: int, others: np.ndarray) -> bool:
    """Whether a value is too far from the distinct, sorted `others` to be one of them."""
    if code <= -99 and (others >= 0).all():
        return True
    if len(others) < 2:
        return False
    gap, spread = max(others[0] - code, code - others[-1]), others[-1] - others[0]
    if count < 3:
        return bool(abs(code) >= 99 and gap > 10 * spread)
    nearest = others[:10] if code < others[0] else others[-10:]
    if gap <= 5 * np.diff(nearest).mean():
        return False
    return bool(code < 0 <= others[0] or gap > spread * (2 if -10 < code < 100 else 0.5))
