"""The user's YAML and Python files behind a run, so that an export can name them."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import yaml

from pu_bench.experiments.config.cell import Condition
from pu_bench.experiments.config.grid import Grid
from pu_bench.experiments.running.fingerprints import CodeHasher


class OwnFiles:
    """Each file has a name that does not depend on this machine's folders."""

    def __init__(self, grid: Grid) -> None:
        self._grid, self._hasher = grid, CodeHasher()
        self._with_defaults = cache(lambda option: dict(self._yaml_files(option, set())))

    def of(self, condition: Condition) -> dict[str, Path]:
        grid, report = self._grid, condition.config.experiment.report or "pu_bench."
        options = [f"{group}/{name}" for group, name in condition.names.items()]
        options += [f"metric/{name}" for name in condition.metrics]
        options += [
            f"experiment/{grid.experiment}",
            str(grid.request.config_name).removesuffix(".yaml"),
        ]
        files = {n: file for option in options for n, file in self._with_defaults(option).items()}
        nodes = [condition.settings, [each.node for each in condition.metrics.values()]]
        for module, file in self._hasher.own_modules(nodes, report.rpartition(".")[0]).items():
            is_package = file.name == "__init__.py"
            files[module.replace(".", "/") + ("/__init__.py" if is_package else ".py")] = file
        return files

    def _yaml_files(self, option: str, seen: set[str]) -> Iterator[tuple[str, Path]]:
        """The user's file for an option such as "method/mine", and any that its `defaults` take in."""
        folders = self._grid.composer.own_folders
        folder = next((folder for folder in folders if (folder / f"{option}.yaml").is_file()), None)
        if folder is None or option in seen:
            return
        seen.add(option)
        yield f"{folder.name}/{option}.yaml", (file := folder / f"{option}.yaml")
        for entry in (yaml.safe_load(file.read_bytes()) or {}).get("defaults") or ():
            for key, choice in entry.items() if isinstance(entry, dict) else [(entry, None)]:
                path = key.split()[-1].partition("@")[0] + (f"/{choice}" if choice else "")
                inner = (Path("/", option).parent / path.removesuffix(".yaml")).as_posix()
                yield from self._yaml_files(inner.lstrip("/"), seen)
