"""Typed columns to features, through scikit-learn's transformers. No label is involved."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from pu_bench.arrays import Matrix
from pu_bench.data.pretrained import Pretrained
from pu_bench.data.tables.columns import TYPED, USED, kind_of, typed
from pu_bench.data.tables.frames import RawTable
from pu_bench.data.tables.options import ReadOptions
from pu_bench.data.tables.values import UNSPACED
from pu_bench.errors import InputError

MOST_LEVELS, MOST_WORDS = 50, 20_000
MOST_DENSE_CELLS = 200_000_000
FURTHEST = 6  # standard deviations, so that an outlier cannot dominate


@dataclass(frozen=True)
class EmbeddedText:
    """A text column's vectors, centred, and scaled to vary in all as much as one column of numbers."""

    pretrained: Pretrained
    mean: np.ndarray
    spread: float

    @classmethod
    def of(cls, texts: list[str], pretrained: Pretrained) -> "EmbeddedText":
        vectors = pretrained.embed(texts)
        spread = float(np.sqrt(vectors.var(axis=0, dtype=float).sum()))
        return cls(pretrained.pinned(), vectors.mean(axis=0), spread if spread > 1e-6 else 1.0)

    def transform(self, texts: list[str]) -> np.ndarray:
        return (self.pretrained.embed(texts) - self.mean) / self.spread


@dataclass(frozen=True)
class Encoder:
    """Standardises numbers and dates, one-hot encodes categories, and embeds text or takes its tf-idf."""

    transformers: dict[str, Any]  # by column
    widths: list[int]
    is_sparse: bool
    # Only for a DataFrame that was not typed yet: its columns' kinds, and how it wrote them.
    typing: tuple[dict[str, str], ReadOptions] | None = None

    @classmethod
    def of(cls, table: pd.DataFrame, pretrained: Pretrained | None = None) -> "Encoder":
        """Fit to any DataFrame. A column of strings is read as it would be in a file."""
        typing = None
        if not table.attrs.get(TYPED):
            raw = RawTable.of(table)
            kinds = {name: raw.declared.get(name) or kind_of(raw, name) for name in raw.cells}
            kinds = {name: kind for name, kind in kinds.items() if kind in USED}
            if not kinds:
                raise InputError("the table has only identifiers and constants to learn from")
            table, options = typed(raw, kinds, ReadOptions(), ReadOptions())
            typing = kinds, options
        embedded = {}
        if pretrained:
            embedded = {n: EmbeddedText.of(_input(table[n]), pretrained) for n in to_embed(table)}
        transformers = {
            name: embedded.get(name) or _transformer(table[name]).fit(_input(table[name]))
            for name in table
        }
        widths = [t.transform(_input(table[name][:1])).shape[1] for name, t in transformers.items()]
        has_text = any(isinstance(t, TfidfVectorizer) for t in transformers.values())
        is_sparse = has_text or len(table) * sum(widths) > MOST_DENSE_CELLS
        return cls(transformers, widths, is_sparse, typing)

    def transform(self, table: pd.DataFrame) -> Matrix:
        if self.typing:
            kinds, usual = self.typing
            table, _ = typed(RawTable.of(table), kinds, ReadOptions(), usual)
        blocks = []
        for name, transformer in self.transformers.items():
            block = transformer.transform(_input(table[name]))
            block = block if sparse.issparse(block) else block.clip(-FURTHEST, FURTHEST)
            blocks.append(sparse.csr_array(block) if self.is_sparse else _dense(block))
        return sparse.hstack(blocks, "csr", np.float32) if self.is_sparse else np.hstack(blocks)

    def unfamiliar(self, table: pd.DataFrame) -> list[str]:
        """The columns in which most values are new categories, or far from the fitted numbers."""
        found = []
        for name, transformer in self.transformers.items():
            column = table[name][:10_000]
            if column.dtype == "category":
                strange = ~column.isin(transformer.categories_[0])
            elif column.dtype == float:
                strange = np.abs(transformer.transform(_input(column))[:, 0]) > FURTHEST / 2
            else:
                continue
            found += [name] * bool(strange.mean() > 0.5)
        return found

    @property
    def pretrained(self) -> Pretrained | None:
        """What embeds its text columns, if anything does."""
        embedded = (t for t in self.transformers.values() if isinstance(t, EmbeddedText))
        return next((text.pretrained for text in embedded), None)

    @property
    def sources(self) -> np.ndarray:
        """For each feature, the position of the column that it comes from."""
        return np.repeat(np.arange(len(self.widths)), self.widths)


def to_embed(table: pd.DataFrame) -> list[str]:
    """The text columns of a typed table. An encoder was asked for, so it must have some."""
    if names := [name for name in table if table[name].dtype == "str"]:
        return names
    raise InputError(
        "a pretrained encoder embeds a table's text columns, and none was read as text; "
        "leave the encoder out, or give a column the kind text"
    )


def _dense(block: Any) -> np.ndarray:
    return np.asarray(block.toarray() if sparse.issparse(block) else block, np.float32)


def _transformer(column: pd.Series) -> Any:
    if column.dtype == "category":
        return OneHotEncoder(
            handle_unknown="infrequent_if_exist", max_categories=MOST_LEVELS, dtype=np.float32
        )
    if column.dtype == "str":
        # Signs are words too, so no text leaves the vocabulary empty.
        return TfidfVectorizer(
            token_pattern=rf"{UNSPACED}|\w+|[^\w\s]", sublinear_tf=True, max_features=MOST_WORDS
        )
    imputer = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    return make_pipeline(imputer, StandardScaler())


def _input(column: pd.Series) -> Any:
    if column.dtype == "str":
        return column.tolist()
    if column.dtype == "category":
        return column.to_numpy(object)[:, None]
    if column.dtype == float:
        return column.to_numpy()[:, None]
    since = column.dt.as_unit("s") - pd.Timestamp(0, unit="s", tz="UTC")
    days = (since.dt.total_seconds() / 86_400).clip(-40_000, 40_000)  # 9999-12-31 means "never"
    return np.column_stack([days, column.dt.month, column.dt.day_of_week]).astype(float)
