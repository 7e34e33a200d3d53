"""The tags that name a user's files, and the list of those files that an export holds."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from pu_bench.errors import InputError
from pu_bench.experiments.store.runs import Run

# A line for each file: its SHA-256 and its name; and its path here, which no export holds.
NAMES, PATHS = "own_files", "own_paths"


@dataclass(frozen=True)
class OwnFile:
    name: str
    content: bytes | None  # None if it is not on this machine
    trained_with: list[str]  # the hashes that it had when the runs were made

    @property
    def sha256(self) -> str:
        return self.trained_with[-1] if self.content is None else _sha256(self.content)

    @property
    def was_edited(self) -> bool:
        return bool(set(self.trained_with) - {self.sha256})


def tags_for(files: Mapping[str, Path]) -> dict[str, str]:
    names = "\n".join(f"{_sha256(file.read_bytes())} {name}" for name, file in files.items())
    paths = "\n".join(str(file.absolute()) for file in files.values())
    return {NAMES: names, PATHS: paths} if files else {}


def files_behind(runs: Iterable[Run], present: Mapping[str, Path]) -> list[OwnFile]:
    """The files that these runs name. `present` are those that today's config finds."""
    hashes, contents = defaultdict[str, list[str]](list), defaultdict[str, set[bytes]](set)
    listings = (tuple(run.tags.get(tag, "") for tag in (NAMES, PATHS)) for run in runs)
    for names, paths in dict.fromkeys(listings):
        places = [Path(line) for line in paths.splitlines()]
        for at, (sha256, _, name) in enumerate(line.partition(" ") for line in names.splitlines()):
            hashes[name].append(sha256)
            for file in places[at : at + 1]:
                if (
                    file.suffix in (".py", ".yaml")
                    and file.name == Path(name).name
                    and file.is_file()
                ):
                    contents[name].add(file.read_bytes())
    contents |= {name: {file.read_bytes()} for name, file in present.items()}
    if twice := [name for name, versions in contents.items() if len(versions) > 1]:
        raise InputError(
            f"the runs come from two different files named {twice[0]}; export one experiment at a time"
        )
    return [
        OwnFile(name, next(iter(contents[name]), None), list(dict.fromkeys(hashes[name])))
        for name in sorted({*hashes, *contents} - {""})
    ]


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
