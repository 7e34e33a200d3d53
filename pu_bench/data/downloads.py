"""Files that are fetched from a pinned address, and trusted only if their checksum is right."""

from dataclasses import dataclass
from pathlib import Path

import pooch

from pu_bench.errors import InputError


@dataclass(frozen=True)
class PinnedFile:
    """A file's name on disk, its address and its checksum."""

    name: str
    url: str
    sha256: str

    def find(self, folders: list[Path], download: bool) -> Path:
        """The copy in the first folder that has one, or else a download into the last folder."""
        paths = [folder / self.name for folder in folders]
        path = next((path for path in paths if path.is_file()), paths[-1])
        if not (path.is_file() or download):
            raise InputError(f"{path} is missing; set dataset.download=true, or dataset.root")
        try:
            if not path.is_file():
                pooch.retrieve(self.url, f"sha256:{self.sha256}", self.name, path.parent)
            is_right = pooch.file_hash(str(path)) == self.sha256
        except (OSError, ValueError) as error:  # the second is for a download's wrong checksum
            raise InputError(
                f"cannot get {self.url}: {error}; save it as {path}, or set dataset.root"
            ) from error
        if not is_right:  # pooch would write over what may be a user's own file
            raise InputError(f"{path} has the wrong checksum; delete it to fetch it again")
        return path
