"""Typed columns to features. No label is involved."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from pu_bench.arrays import Matrix, is_sparse
from pu_bench.columns.cells import UNSPACED, as_text, level_of
from pu_bench.columns.codes import codes_in
from pu_bench.columns.frames import tidy
from pu_bench.columns.kinds import SAMPLE, declared_kind, has_words, is_named_as_id
from pu_bench.columns.options import Notation
from pu_bench.columns.scaling import Scaling
from pu_bench.columns.schema import TYPED, Schema, typed_kinds
from pu_bench.errors import InputError

MOST_TERMS = 20_000  # of all text columns together
USUAL_LEVELS, MOST_LEVELS = 50, 1000
FEWEST_ROWS = 3  # of a level beyond the usual number
MOST_EXTRA_CELLS = 20_000_000  # that such levels may add to a table's features
MOST_DENSE_CELLS = 200_000_000
WIDE_SPAN = 1e4  # the ratio of a column's ninth decile to its first, past which it is logged
FURTHEST = 6  # standard deviations, so that an outlier cannot dominate


@dataclass(frozen=True)
class Numbers:
    """A column of numbers or dates, scaled. A code such as -9999 is flagged as an empty cell is."""

    scaling: Scaling
    codes: list[float]
    log_unit: float | None = None  # past this size, the numbers' logarithms are taken

    @classmethod
    def of(cls, column: pd.Series) -> "Numbers":
        codes, log_unit = [], None
        if column.dtype == float:
            codes = codes_in(numbers := column.to_numpy())
            log_unit = _log_unit(numbers[~np.isin(numbers, codes)])
        return cls(Scaling.of(cls._inputs(column, codes, log_unit)), codes, log_unit)

    @staticmethod
    def _inputs(column: pd.Series, codes: list[float], log_unit: float | None) -> np.ndarray:
        if column.dtype == float:
            numbers = column.to_numpy()[:, None]
            numbers = np.where(np.isin(numbers, codes), np.nan, numbers) if codes else numbers
            if log_unit is None:
                return numbers
            return np.sign(numbers) * (np.log(np.abs(numbers) + log_unit) - np.log(log_unit))
        since = column.dt.as_unit("s") - pd.Timestamp(0, unit="s", tz="UTC")
        days = (since.dt.total_seconds() / 86_400).clip(-40_000, 40_000)  # 9999-12-31 means "never"
        return np.column_stack([days, column.dt.month, column.dt.day_of_week]).astype(float)

    @property
    def width(self) -> int:
        return self.scaling.width

    def transform(self, column: pd.Series) -> Matrix:
        inputs = self._inputs(column, self.codes, self.log_unit)
        return self.scaling.transform(inputs).clip(-FURTHEST, FURTHEST)


def _log_unit(numbers: np.ndarray) -> float | None:
    """A small size among numbers that span many powers of ten, as p-values do, or else None."""
    sizes = np.abs(numbers[:: 1 + len(numbers) // SAMPLE])
    if not len(sizes := np.sort(sizes[sizes > 0])):
        return None
    least, small, large = sizes[(len(sizes) * np.array([0.01, 0.1, 0.9])).astype(int)]
    return float(least) if large / WIDE_SPAN > small else None


@dataclass(frozen=True)
class OneHot:
    """A feature for each common level of a category. If there are rarer ones, they share the last."""

    levels: list[str]
    width: int

    @classmethod
    def of(cls, column: pd.Series, most_extra: int) -> "OneHot":
        found, codes = column.array.categories, column.array.codes
        counts = np.bincount(codes, minlength=len(found))
        common = int(np.sum(counts >= FEWEST_ROWS))
        most = max(USUAL_LEVELS, min(common + 1, most_extra, MOST_LEVELS))
        commonest = np.argsort(counts, kind="stable")[counts.size - np.count_nonzero(counts) :]
        own = sorted(found[commonest[1 - most :]])
        return cls(own, len(own) + (len(own) < len(commonest)))

    def transform(self, column: pd.Series) -> Matrix:
        # A spreadsheet may have saved a fitted 007 as 7.
        places = {level_of(re.sub(r"^0+(?=\d+$)", "", n)): at for at, n in enumerate(self.levels)}
        places |= {level_of(level): at for at, level in enumerate(self.levels)}
        places |= {level: at for at, level in enumerate(self.levels)}
        found = [places.get(level, len(self.levels)) for level in column.array.categories]
        return sparse.eye_array(self.width + 1, self.width, dtype=np.float32, format="csr")[
            np.array(found)[column.array.codes]
        ]


def one_hots(values: pd.DataFrame) -> dict[str, OneHot]:
    """The step of each category in a typed table. Those with many levels share an allowance."""
    categories = values.select_dtypes("category")
    many = sum(len(dtype.categories) >= USUAL_LEVELS for dtype in categories.dtypes)
    most_extra = MOST_EXTRA_CELLS // (len(values) * max(many, 1))
    return {name: OneHot.of(column, most_extra) for name, column in categories.items()}


@dataclass(frozen=True)
class TfIdf:
    """A text's words. Of a text with no gaps, such as a molecule, it takes runs of characters."""

    terms: list[str]
    idf: np.ndarray
    by_words: bool

    @classmethod
    def of(cls, column: pd.Series, most: int) -> "TfIdf":
        texts = as_text(column[column != ""].drop_duplicates())
        by_words = not len(texts) or has_words(texts)
        fitted = cls._vectorizer(by_words, max_features=most).fit(column.tolist())
        return cls(fitted.get_feature_names_out().tolist(), fitted.idf_, by_words)

    @staticmethod
    def _vectorizer(by_words: bool, **settings: Any) -> TfidfVectorizer:
        if by_words:  # signs are words too, so no text leaves the vocabulary empty
            settings |= {"token_pattern": rf"{UNSPACED}|\w+|[^\w\s]"}
        else:
            settings |= {"analyzer": "char", "ngram_range": (1, 4), "lowercase": False}
        return TfidfVectorizer(sublinear_tf=True, **settings)

    @property
    def width(self) -> int:
        return len(self.terms)

    def transform(self, column: pd.Series) -> Matrix:
        vectorizer = self._vectorizer(self.by_words, vocabulary=self.terms)
        vectorizer.idf_ = self.idf
        return vectorizer.transform(column.tolist())


@dataclass(frozen=True)
class EmbeddedText:
    """A text column's vectors, centred, and scaled to vary in all as much as one column of numbers."""

    pretrained: Any  # a `Pretrained`
    mean: np.ndarray
    spread: float

    @classmethod
    def of(cls, column: pd.Series, pretrained: Any) -> "EmbeddedText":
        vectors = pretrained.embed(column.tolist())
        spread = float(np.sqrt(vectors.var(axis=0, dtype=float).sum()))
        return cls(pretrained, vectors.mean(axis=0), spread if spread > 1e-6 else 1.0)

    @property
    def width(self) -> int:
        return len(self.mean)

    def transform(self, column: pd.Series) -> Matrix:
        vectors = self.pretrained.embed(column.tolist())
        return ((vectors - self.mean) / self.spread).clip(-FURTHEST, FURTHEST)


@dataclass(frozen=True)
class Featurizer:
    """Turns each column into features, in the way that suits its kind."""

    schema: Schema  # for rows that come untyped
    steps: dict[str, Numbers | OneHot | TfIdf | EmbeddedText]
    is_sparse: bool

    @classmethod
    def of(cls, table: pd.DataFrame, pretrained: Any = None) -> "Featurizer":
        """Fit to any DataFrame. A column of strings is read as it would be in a file."""
        if TYPED not in table.attrs:
            table = tidy(table)
            declared = {name: declared_kind(table[name]) for name in table}
            given = {n: kind for n, kind in declared.items() if kind and not is_named_as_id(n)}
            table = Schema.infer(table, Notation(), given).parse_and_warn(table)
        kinds = typed_kinds(table)
        texts = list(kinds.values()).count("text")
        if pretrained and not texts:
            raise InputError(
                "a pretrained encoder embeds a table's text columns, and none was read as text; "
                "leave the encoder out, or give a column the kind text"
            )
        categories = one_hots(table)
        steps: dict[str, Numbers | OneHot | TfIdf | EmbeddedText] = {}
        for name, column in table.items():
            if kinds[name] == "category":
                steps[name] = categories[name]
            elif kinds[name] != "text":
                steps[name] = Numbers.of(column)
            elif pretrained:
                steps[name] = EmbeddedText.of(column, pretrained)
            else:
                steps[name] = TfIdf.of(column, MOST_TERMS // texts)
        is_large = len(table) * sum(step.width for step in steps.values()) > MOST_DENSE_CELLS
        has_terms = bool(texts and not pretrained)
        return cls(Schema(kinds, table.attrs[TYPED]), steps, has_terms or is_large)

    def transform(self, table: pd.DataFrame) -> Matrix:
        if TYPED not in getattr(table, "attrs", {}):
            table = tidy(table)
            table = self.schema.for_table(table, Notation()).parse_and_warn(table)
        blocks = (step.transform(table[name]) for name, step in self.steps.items())
        if self.is_sparse:
            return sparse.hstack(list(map(sparse.csr_array, blocks)), "csr", np.float32)
        return np.hstack([b.toarray() if is_sparse(b) else b for b in blocks], dtype=np.float32)

    @property
    def sources(self) -> np.ndarray:
        """For each feature, the position of the column that it comes from."""
        return np.repeat(np.arange(len(self.steps)), [step.width for step in self.steps.values()])
