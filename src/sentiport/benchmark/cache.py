"""Work that several cases share, done once and kept beside the results."""

import time
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from sentiport.benchmark.results import recipe_of

_spared: list[float] = []


def kept(results: Path, name: str, recipe: object, make: Callable[[Path], object]) -> Path:
    """The file that `make` writes. Its cost counts in every case that asks for it."""
    stem, _, suffix = name.partition(".")
    path = results.parent / ".cache" / f"{stem}-{recipe_of(recipe)}.{suffix}"
    seconds = path.with_suffix(".seconds")  # Written last, so it also says that the file is whole.
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if seconds.exists():
            _spared.append(float(seconds.read_text()))
        else:
            start = time.process_time()
            make(path)
            seconds.write_text(f"{time.process_time() - start:.1f}")
    return path


def seconds_spared() -> float:
    """How long the kept work took that this process has reused since it last asked."""
    spared = sum(_spared)
    _spared.clear()
    return spared
