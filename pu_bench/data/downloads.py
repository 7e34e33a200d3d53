"""Files that are fetched from a pinned address, and trusted only if their checksum is right."""

import hashlib
import shutil
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from pu_bench.errors import InputError

SILENT_SECONDS = 60  # after which a server counts as gone


@dataclass(frozen=True)
class PinnedFile:
    name: str
    url: str
    sha256: str

    def find(self, folders: list[Path], download: bool) -> Path:
        """The copy in the first folder that has one, or else a download into the last folder."""
        paths = [folder / self.name for folder in folders]
        found = next((path for path in paths if path.is_file()), None)
        if found:
            self._check(found, f"{found} has the wrong checksum", "delete it to fetch it again")
            return found
        if not download:
            raise InputError(f"{paths[-1]} is missing; set dataset.download=true, or dataset.root")
        self._download(paths[-1])
        return paths[-1]

    def _download(self, path: Path) -> None:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # Beside its final place, so that the rename is atomic and no reader sees half a file.
            with TemporaryDirectory(dir=path.parent) as folder:
                part = Path(folder, self.name)
                with urlopen(self.url, timeout=SILENT_SECONDS) as reply, part.open("wb") as file:
                    shutil.copyfileobj(reply, file)
                self._check(part, f"{self.url} arrived with the wrong checksum", "it was not kept")
                part.replace(path)
        except (OSError, HTTPException) as error:
            raise InputError(
                f"cannot download {self.url}: {error}; save it as {path}, or set dataset.root"
            ) from error

    def _check(self, path: Path, fault: str, advice: str) -> None:
        try:
            found = hashlib.sha256(path.read_bytes()).hexdigest()
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error
        if found != self.sha256:
            raise InputError(f"{fault} (SHA-256 {found[:12]}, not {self.sha256[:12]}); {advice}")
