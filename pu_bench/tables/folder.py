"""Replace a model's files all at once, whenever the process is killed.

The new files are written in a scratch folder. One rename makes that `READY`, and from then on they
count: whoever next opens the folder finishes moving them. For the few milliseconds of those moves,
a finished copy stands in for the folder, so that no other program sees a mix either.
"""

import ctypes
import os
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from pu_bench.drafts import DRAFT, drafting, move_files

READY, LOCK = f"{DRAFT}ready", f"{DRAFT}lock"


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """A scratch folder for the new files. One process at a time is inside this block."""
    folder = folder.resolve()
    with drafting(folder) as scratch, _locked(folder):
        _move_in(folder)
        (draft := scratch / "files").mkdir()
        yield draft
        draft.rename(folder / READY)
        _move_in(folder)


def finish(folder: Path) -> None:
    """Complete a save that was killed when its files were ready, if there is one."""
    folder = folder.resolve()
    has_litter = folder.is_dir() and _aside(folder).exists() and os.access(folder, os.W_OK)
    if has_litter or (folder / READY).is_dir():
        with _locked(folder):
            _move_in(folder)


def _aside(folder: Path) -> Path:
    return folder.parent / f"{DRAFT}aside-{zlib.crc32(os.fsencode(folder.name)):08x}"


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    with FileLock(folder / LOCK):
        try:
            yield
        finally:
            with suppress(OSError):
                (folder / LOCK).unlink()


def _move_in(folder: Path) -> None:
    shutil.rmtree(_aside(folder), ignore_errors=True)  # a kill left it, and it holds only links
    if not (folder / READY).is_dir():
        return
    with _stand_in(folder) as real:
        try:
            move_files(real / READY, real)
        except KeyboardInterrupt:  # finish first, or the real folder would return half changed
            move_files(real / READY, real)
            raise
        (real / READY).rmdir()


@contextmanager
def _stand_in(folder: Path) -> Iterator[Path]:
    """Show the folder as it will be, made of hard links, and yield where the real one is meanwhile.

    It comes back, since it may be someone's working folder. A mount point cannot be swapped, nor can
    a folder on Windows or on most network disks: that one stays where it is.
    """
    copy, is_swapped = _aside(folder), False
    try:
        with suppress(OSError):
            scratch = shutil.ignore_patterns(READY, f"{DRAFT}????????")
            shutil.copytree(folder, copy, True, scratch, os.link)
            for file in (folder / READY).iterdir():
                (copy / file.name).unlink(missing_ok=True)
                os.link(file, copy / file.name)
            is_swapped = _swap(folder, copy)
        yield copy if is_swapped else folder
    finally:
        if not is_swapped or _swap(folder, copy):
            shutil.rmtree(copy, ignore_errors=True)


def _swap(first: Path, second: Path) -> bool:
    """Exchange two folders in one step. Python has no call for it."""
    if sys.platform not in ("linux", "darwin"):
        return False
    system, here, exchange = ctypes.CDLL(None), -100, 2  # AT_FDCWD and RENAME_EXCHANGE
    if hasattr(system, "renameat2"):
        return bool(system.renameat2(here, bytes(first), here, bytes(second), exchange) == 0)
    return hasattr(system, "renamex_np") and system.renamex_np(bytes(first), bytes(second), 2) == 0
