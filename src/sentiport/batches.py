"""A table too large to hold at once, and sums over it that merge from batch to batch.

All that sentiport counts is written against `Batches`, so one machine and Spark share the logic.
"""

import hashlib
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol, Self

import polars as pl

from sentiport.errors import SentiportError

Step = Callable[[pl.DataFrame], pl.DataFrame]

# A batch ends at whichever it reaches first.
BATCH_ROWS, BATCH_CHARACTERS = 5000, 4_000_000
# Rows in an order that is unrelated to the file's, and the same in every run and library version.
SHUFFLE_KEY = (pl.col("row") % 2**31 * 2_654_435_761) % 2**32
_IN_MEMORY = 16 * 2**20
_MOST_KEYS = 1_000_000


class Total(NamedTuple):
    """`merge` shrinks any batches' `part`s, stacked in any order, and its own results likewise."""

    part: Step
    merge: Step


class Batches(Protocol):
    def map(self, step: Step) -> Self:
        """Each batch after `step`, which runs once however often the result is read."""

    def gather(self, *totals: Total) -> list[pl.DataFrame]:
        """Each total over all batches, in one pass."""


class Spool:
    """Batches on this machine: compressed in memory or, if many, in a nameless temporary file."""

    def __init__(self, batches: Iterable[pl.DataFrame]) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._turn = threading.Lock()
        self._places: list[tuple[int, int]] = []
        self.height = 0
        for batch in batches:
            self._add(packed(batch))
            self.height += batch.height

    def __iter__(self) -> Iterator[pl.DataFrame]:
        for start, size in self._places:
            with self._turn:
                self._file.seek(start)
                content = self._file.read(size)
            yield pl.read_ipc_stream(content)

    def __reduce__(self) -> tuple[type[Self], tuple[list[pl.DataFrame]]]:
        return type(self), (list(self),)

    def map(self, step: Step) -> Self:
        return type(self)(map(step, self))

    def gather(self, *totals: Total) -> list[pl.DataFrame]:
        return merged((parts_of(batch, totals) for batch in self), totals)

    def _add(self, content: bytes) -> None:
        try:
            self._places.append((self._file.tell(), len(content)))
            self._file.write(content)
            self._file.flush()
        except OSError as error:
            raise SentiportError(
                f"Cannot write to {tempfile.gettempdir()}: {error.strerror}. "
                "Free some space, or set TMPDIR to another folder."
            ) from error


def packed(batch: pl.DataFrame) -> bytes:
    oldest = pl.CompatLevel.oldest()  # Plain strings, not views into whatever they were cut from.
    return batch.write_ipc_stream(None, compression="zstd", compat_level=oldest).getvalue()


def parts_of(batch: pl.DataFrame, totals: Sequence[Total]) -> list[pl.DataFrame]:
    return [_detached(total.merge(total.part(batch))) for total in totals]


def merged(parts: Iterable[Sequence[pl.DataFrame]], totals: Sequence[Total]) -> list[pl.DataFrame]:
    piles: list[list[pl.DataFrame]] = [[] for _ in totals]
    for frames in parts:
        for pile, frame, total in zip(piles, frames, totals, strict=True):
            pile.append(frame)
            # Merging only when a pile has doubled keeps the time linear.
            if len(pile) > 1 and sum(map(len, pile)) >= 2 * len(pile[0]):
                pile[:] = [_detached(total.merge(pl.concat(pile)))]
    return [total.merge(pl.concat(pile)) for pile, total in zip(piles, totals, strict=True)]


def sums(part: Step, *keys: str) -> Total:
    """By `keys`: the number of rows as `count`, and the sum of each other column.

    Exact up to a million keys. Past that the rarest are let go, so that memory stays bounded.
    """

    def counted(batch: pl.DataFrame) -> pl.DataFrame:
        frame = part(batch)
        frame = frame if "count" in frame.columns else frame.with_columns(count=1)
        return frame.with_columns(pl.exclude(keys).cast(pl.Int64))

    def merge(frame: pl.DataFrame) -> pl.DataFrame:
        frame = frame.group_by(keys).sum()
        return frame.top_k(_MOST_KEYS, by=["count", *keys]) if len(frame) > _MOST_KEYS else frame

    return Total(counted, merge)


def rows(part: Step) -> Total:
    """Every row that `part` gives, in the order of `row`."""
    return Total(part, lambda frame: frame.sort("row", maintain_order=True))


def distinct_texts(part: Step, most: int, characters: int = 2**62, seed: int = 0) -> Total:
    """A random sample of the distinct values of `text`, each with the first `row` that has it."""

    def drawn(batch: pl.DataFrame) -> pl.DataFrame:
        frame = part(batch)
        lots = [text_key(f"{seed} {text}") for text in frame["text"]]
        return frame.with_columns(lot=pl.Series(lots, dtype=pl.Binary))

    def merge(frame: pl.DataFrame) -> pl.DataFrame:
        size = pl.col("text").str.len_bytes().cast(pl.Int64)
        ordered = frame.sort("lot", "row").filter(pl.col("lot").is_first_distinct())
        return ordered.head(most).filter(size.cum_sum() - size < characters)

    return Total(drawn, merge)


def text_key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def _detached(frame: pl.DataFrame) -> pl.DataFrame:
    """A copy. One string picked from a batch would otherwise keep all the batch in memory."""
    return pl.DataFrame(frame.to_arrow())
