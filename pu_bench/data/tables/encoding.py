"""Typed columns to features. No label is involved."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder

from pu_bench.arrays import Matrix
from pu_bench.data.matrices import is_sparse
from pu_bench.data.pretrained import Pretrained
from pu_bench.data.tables.columns import CODES, TYPED, kind_of, typed, typed_kinds
from pu_bench.data.tables.frames import RawTable
from pu_bench.data.tables.indexes import is_row_index
from pu_bench.data.tables.levels import as_fitted, level_limits
from pu_bench.data.tables.options import USED, ReadOptions
from pu_bench.data.tables.scaling import Scaling
from pu_bench.data.tables.values import UNSPACED
from pu_bench.errors import InputError

MOST_WORDS = 20_000  # of all text columns together
INPUTS = {"number": 1, "date": 3}  # how many numbers a column of each kind is scaled as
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


# What turns one column into features. The first release had a pipeline in place of `Scaling`.
Step: TypeAlias = Scaling | OneHotEncoder | TfidfVectorizer | EmbeddedText | Pipeline


@dataclass(frozen=True)
class Encoder:
    """Standardises numbers and dates, one-hot encodes categories, and embeds text or takes its tf-idf."""

    transformers: dict[str, Step]  # by column, for those that `scaling` does not cover
    widths: list[int]
    is_sparse: bool
    # Only for a DataFrame that was not typed yet: its columns' kinds, and how it wrote them.
    typing: tuple[dict[str, str], ReadOptions] | None = None
    # Encoders of earlier releases lack the rest, and have a transformer for every column.
    kinds: dict[str, str] | None = None
    scaling: Scaling | None = None  # of all numbers and dates, since one array is quick to save
    missing: tuple[str, ...] = ()  # the codes that the fitted table had for an empty cell

    @classmethod
    def of(cls, table: pd.DataFrame, pretrained: Pretrained | None = None) -> "Encoder":
        """Fit to any DataFrame. A column of strings is read as it would be in a file."""
        typing = None
        if not table.attrs.get(TYPED):
            raw = RawTable.of(table)
            names = [name for name in raw.cells if not is_row_index(raw, name)]
            kinds = {name: raw.declared.get(name) or kind_of(raw, name) for name in names}
            kinds = {name: kind for name, kind in kinds.items() if kind in USED}
            if not kinds:
                raise InputError("the table has only identifiers and constants to learn from")
            table, options = typed(raw, kinds, ReadOptions(), ReadOptions())
            typing = kinds, options
        kinds = typed_kinds(table)
        transformers: dict[str, Step] = {}
        if pretrained:
            transformers = {
                n: EmbeddedText.of(_input(table[n]), pretrained) for n in to_embed(table)
            }
        texts = [name for name in kinds if kinds[name] == "text" and name not in transformers]
        for name in texts:
            transformers[name] = _tfidf(_input(table[name]), MOST_WORDS // len(texts))
        for name, limit in level_limits(table).items():
            transformers[name] = _one_hot(limit).fit(_input(table[name]))
        numbers = [_input(table[name]) for name in kinds if kinds[name] in INPUTS]
        scaling = Scaling.joined([Scaling.of(column) for column in numbers]) if numbers else None
        encoder = cls(transformers, [], False, typing, kinds, scaling, table.attrs.get(CODES, ()))
        widths = [
            step.width if isinstance(step, Scaling) else _block(step, table[name][:1]).shape[1]
            for name, step in encoder._steps()
        ]
        is_large = len(table) * sum(widths) > MOST_DENSE_CELLS
        return replace(encoder, widths=widths, is_sparse=bool(texts) or is_large)

    def _steps(self) -> Iterator[tuple[str, Step]]:
        """Each column's name and what transforms it, in the order of the features."""
        if self.kinds is None:
            yield from self.transformers.items()
            return
        start = 0
        for name, kind in self.kinds.items():
            if self.scaling and kind in INPUTS:
                yield name, self.scaling.part(slice(start, start + INPUTS[kind]))
                start += INPUTS[kind]
            else:
                yield name, self.transformers[name]

    def transform(self, table: pd.DataFrame) -> Matrix:
        if self.typing:
            kinds, usual = self.typing
            table, _ = typed(RawTable.of(table), kinds, ReadOptions(), usual)
        blocks = []
        for name, step in self._steps():
            block = _block(step, table[name])
            block = block if is_sparse(block) else block.clip(-FURTHEST, FURTHEST)
            blocks.append(sparse.csr_array(block) if self.is_sparse else _dense(block))
        return sparse.hstack(blocks, "csr", np.float32) if self.is_sparse else np.hstack(blocks)

    def unfamiliar(self, table: pd.DataFrame) -> list[str]:
        """The columns in which most values are new categories, or far from the fitted numbers."""
        found, table = [], table[:10_000]
        for name, step in self._steps():
            column = table[name]
            if isinstance(step, OneHotEncoder):
                levels = step.categories_[0]
                strange = ~pd.Series(as_fitted(column, levels)).isin(levels).to_numpy()
            elif column.dtype == float:
                strange = np.abs(step.transform(_input(column))[:, 0]) > FURTHEST / 2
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


def _dense(block: Matrix) -> np.ndarray:
    return np.asarray(block.toarray() if is_sparse(block) else block, np.float32)


def _one_hot(levels: int) -> OneHotEncoder:
    return OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=levels, dtype=np.float32
    )


def _tfidf(texts: list[str], words: int) -> TfidfVectorizer:
    # Signs are words too, so no text leaves the vocabulary empty.
    tfidf = TfidfVectorizer(
        token_pattern=rf"{UNSPACED}|\w+|[^\w\s]", sublinear_tf=True, max_features=words
    ).fit(texts)
    # skops would save each NumPy integer as a file of its own.
    tfidf.vocabulary_ = {word: int(place) for word, place in tfidf.vocabulary_.items()}
    return tfidf


def _block(step: Step, column: pd.Series) -> Matrix:
    """One column's features."""
    if not isinstance(step, OneHotEncoder):
        return step.transform(_input(column))
    codes, levels = pd.factorize(column, use_na_sentinel=False)
    return step.transform(as_fitted(levels, step.categories_[0])[:, None])[codes]


def _input(column: pd.Series) -> Any:
    """As its step takes it: a list of texts, or an array with a row for each cell."""
    if column.dtype == "str":
        return column.tolist()
    if column.dtype == "category":
        return column.to_numpy(object)[:, None]
    if column.dtype == float:
        return column.to_numpy()[:, None]
    since = column.dt.as_unit("s") - pd.Timestamp(0, unit="s", tz="UTC")
    days = (since.dt.total_seconds() / 86_400).clip(-40_000, 40_000)  # 9999-12-31 means "never"
    return np.column_stack([days, column.dt.month, column.dt.day_of_week]).astype(float)
