"""Load a sweep's data, and keep to one content of it."""

from dataclasses import dataclass

from pu_bench.components import Node, build, locate, parameters
from pu_bench.data.datasets import Dataset
from pu_bench.errors import InputError
from pu_bench.experiments.config.cell import Cell
from pu_bench.experiments.store.data_hash import data_hash
from pu_bench.seeds import seeded_globals


@dataclass(frozen=True)
class Source:
    """A data set as it was when the sweep began.

    It is read once and held. Data that a loader generates from the seed is made again for each
    task, as there may be many seeds, and `hash` is that of seed 0.
    """

    name: str
    node: Node
    hash: str
    held: Dataset | None

    @classmethod
    def of(cls, cell: Cell) -> "Source":
        node = cell.config.node("dataset")
        dataset = _load(node, seed=0)
        held = None if "seed" in parameters(locate(node["_target_"])) else dataset
        return cls(cell.condition.names["dataset"], node, data_hash(dataset), held)

    def load(self, seed: int, expected: str | None = None) -> tuple[Dataset, str]:
        """The data for one seed and its hash, which must be the `expected` one if that is given."""
        if self.held is not None:
            return self.held, self.hash
        dataset = _load(self.node, seed)
        content = data_hash(dataset)
        if expected not in (None, content):
            raise InputError(
                f"dataset={self.name} changed during the sweep: its file was edited, or its loader "
                "does not give the same rows for the same seed"
            )
        return dataset, content


def _load(node: Node, seed: int) -> Dataset:
    with seeded_globals(seed):
        dataset = build(node, seed=seed)()
    if not isinstance(dataset, Dataset):
        raise InputError(f"{node['_target_']} should return a pu_bench.Dataset(X, y)")
    return dataset
