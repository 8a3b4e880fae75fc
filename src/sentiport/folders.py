"""Writing results without harming what is there."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from sentiport.errors import SentiportError


def check_writable(folder: Path, marker: str) -> None:
    """Refuse anything but a new folder, an empty one, or one with our own `marker` file."""
    with _reporting(folder):
        if folder.exists() and any(folder.iterdir()) and not _is_ours(folder / marker):
            raise SentiportError(
                f"{folder} already holds other files. Give a new or empty folder as --out."
            )
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise SentiportError(f"Cannot make a folder in {nearest}. Give another --out.")


def write_folder(folder: Path, files: Mapping[str, bytes], marker: str) -> None:
    check_writable(folder, marker)
    _write(folder, {name: files[name] for name in sorted(files, key=marker.__eq__)})


def write_file(path: Path, content: bytes, signature: bytes) -> None:
    """Write one file, in place of an earlier one only if that opens with our `signature`."""
    with _reporting(path):
        if path.exists():
            with path.open("rb") as earlier:
                opening = earlier.read(1000)
            if opening and signature not in opening:
                raise SentiportError(f"{path} exists and is not sentiport's. Give another --out.")
    _write(path.parent, {path.name: content})


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    """Every file is written under a temporary name first, so a full disk replaces nothing."""
    partial = {name: folder / f".{name}.{os.getpid()}.partial" for name in files}
    with _reporting(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            for name, content in files.items():
                partial[name].write_bytes(content)
            for name, path in partial.items():
                path.replace(folder / name)
        finally:
            for path in partial.values():
                path.unlink(missing_ok=True)


@contextmanager
def _reporting(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SentiportError(
            f"Cannot write to {place}: {error.strerror}. Mend that, or give another --out."
        ) from error


def _is_ours(marker: Path) -> bool:
    try:
        content = json.loads(marker.read_bytes())
    except (OSError, ValueError):
        return False
    return isinstance(content, dict) and "sentiport" in content
