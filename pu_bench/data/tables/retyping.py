"""Read a plain DataFrame as the typed table that an encoder was fitted on."""

from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder

from pu_bench.data.tables.columns import SYNONYMS, TYPED, typed
from pu_bench.data.tables.encoding import Encoder
from pu_bench.data.tables.frames import RawTable, plain
from pu_bench.data.tables.options import ReadOptions


def typed_for(encoder: Encoder, rows: Any) -> Any:
    """`rows`, such as `pandas.read_csv` gives, with the kinds that the encoder's columns had."""
    if encoder.typing or getattr(rows, "attrs", {}).get(TYPED):
        return rows
    kinds = {name: _kind(transformer) for name, transformer in encoder.transformers.items()}
    table, _ = typed(RawTable.of(rows), kinds, ReadOptions(), ReadOptions())
    for name in (name for name in kinds if kinds[name] == "category"):
        # Typing spells categories in one way, while the shipped tables keep their own.
        levels = encoder.transformers[name].categories_[0]
        fitted = {SYNONYMS.get(plain(level), plain(level)): level for level in levels}
        table[name] = pd.Categorical([fitted.get(level, level) for level in table[name]])
    return table


def _kind(transformer: Any) -> str:
    if isinstance(transformer, Pipeline):  # a date is given to it as several numbers
        return "number" if transformer.n_features_in_ == 1 else "date"
    return "category" if isinstance(transformer, OneHotEncoder) else "text"
