"""Write files under another name and then rename them, so that none is ever seen half written."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

DRAFT = ".pu-bench-"  # how a scratch folder's name starts


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """A scratch folder, whose files move into `folder` if all goes well.

    `folder` itself is never replaced, since it may be a mount point or someone's working folder.
    """
    folder = folder.resolve()
    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=DRAFT, dir=folder) as draft:
            yield Path(draft)
            move_files(Path(draft), folder)
    finally:
        for path in missing:
            with suppress(OSError):
                path.rmdir()  # only if nothing came of it


def move_files(draft: Path, folder: Path) -> None:
    for file in sorted(draft.iterdir()):
        file.replace(folder / file.name)
