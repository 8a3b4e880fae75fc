"""Writing results without harming what is there, whenever the process may stop."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from sentiport.errors import SentiportError

# What we keep in a folder only while at work in it.
WORKING = ".sentiport-"
_LOCK, _STAGE = f"{WORKING}lock", f"{WORKING}new"
_FIRST, _MARKER, _GONE = "00", "99", ".gone"


class Stage:
    """Files that replace a folder's own together. Each waits under a number that says when.

    Moving the first one decides it: before that a stopped run changed nothing, and after that
    whoever holds the folder next moves the rest. The marker leaves first and arrives last, so
    a folder that has one is whole.
    """

    def __init__(self, folder: Path, marker: str) -> None:
        self._folder, self._marker, self._count = folder, marker, 0

    def path(self, name: str) -> Path:
        """Where to write the file that is to have this name."""
        number = _MARKER if name == self._marker and self._count else f"{self._count:02}"
        self._count += 1
        path = self._folder / _STAGE / f"{number}-{name}"
        path.touch()
        return path

    def remove(self, name: str) -> None:
        self.path(name + _GONE)


def check_writable(folder: Path, marker: str) -> None:
    """Refuse anything but a new folder, an empty one, or one with our own `marker` file."""
    with reporting(folder):
        occupied = folder.exists() and any(not p.name.startswith(WORKING) for p in folder.iterdir())
        if occupied and not is_ours(folder, marker):
            raise SentiportError(
                f"{folder} already holds other files. Give a new or empty folder as --out."
            )
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise SentiportError(f"Cannot make a folder in {nearest}. Give another --out.")


def is_ours(folder: Path, marker: str) -> bool:
    for path in (folder / _STAGE / f"{_MARKER}-{marker}", folder / marker):
        with suppress(OSError, ValueError, RecursionError):
            content = json.loads(path.read_bytes())
            if isinstance(content, dict) and "sentiport" in content:
                return True
    return False


@contextmanager
def held(folder: Path, marker: str) -> Iterator[None]:
    """Keep every other run out of the folder, which is made if need be."""
    check_writable(folder, marker)
    lock = filelock.FileLock(folder / _LOCK, blocking=False)
    with reporting(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except filelock.Timeout as error:
            raise SentiportError(
                f"Another sentiport is at work in {folder}. Wait for it, or give another --out."
            ) from error
    try:
        with reporting(folder):
            _settle(folder)
        check_writable(folder, marker)
        yield
    finally:
        with suppress(OSError):
            (folder / _LOCK).unlink()
        lock.release()


@contextmanager
def staged(folder: Path, marker: str) -> Iterator[Stage]:
    """For a folder that is `held`."""
    with reporting(folder):
        (folder / _STAGE).mkdir()
        try:
            yield Stage(folder, marker)
            waiting = sorted((folder / _STAGE).iterdir())
            for path in waiting:
                _flush(path)
            _move(waiting[0], folder)
        finally:
            _settle(folder)


def write_folder(folder: Path, files: Mapping[str, bytes], marker: str) -> None:
    with held(folder, marker), staged(folder, marker) as stage:
        for name in sorted(files, key=marker.__eq__):
            stage.path(name).write_bytes(files[name])


def write_file(path: Path, content: bytes, signature: bytes) -> None:
    """Write one file, in place of an earlier one only if that opens with our `signature`."""
    partial = path.parent / f"{WORKING}{os.urandom(6).hex()}"
    with reporting(path):
        if path.exists():
            with path.open("rb") as earlier:
                opening = earlier.read(1000)
            if opening and signature not in opening:
                raise SentiportError(f"{path} exists and is not sentiport's. Give another --out.")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(content)
            _flush(partial)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def reporting(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SentiportError(
            f"Cannot write to {error.filename2 or place}: {error.strerror or error}. "
            "Mend that and run the same command, or give another --out."
        ) from error


def _settle(folder: Path) -> None:
    """Finish a replacement that has begun, or drop one that has not."""
    if not (folder / _STAGE).exists():
        return
    waiting = sorted((folder / _STAGE).iterdir())
    if waiting and waiting[0].name.startswith(_FIRST):
        for path in reversed(waiting):  # The first goes last, in case we are stopped here too.
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    elif waiting:
        if waiting[-1].name.startswith(_MARKER):
            _place_of(waiting[-1], folder).unlink(missing_ok=True)
        for path in waiting:
            _move(path, folder)
    (folder / _STAGE).rmdir()


def _move(path: Path, folder: Path) -> None:
    if path.suffix == _GONE:
        _place_of(path, folder).with_suffix("").unlink(missing_ok=True)
        path.unlink()
    else:
        path.replace(_place_of(path, folder))


def _place_of(path: Path, folder: Path) -> Path:
    return folder / path.name.partition("-")[2]


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())
