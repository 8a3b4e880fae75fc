"""Rows of cells, with titles, gaps and repeated headers among them, as batches of a table."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat

import polars as pl

from sentiport.batches import BATCH_CHARACTERS, BATCH_ROWS
from sentiport.formats import columns

log = logging.getLogger(__name__)

Row = list[str]

NUMBER = "sentiport row"  # The column that numbers the rows from 1.
MOST_COLUMNS = 5000
MOST_ROW_CHARACTERS = 50_000_000
SAMPLE_ROWS = 50
_CELL_CHARACTERS = 10  # What a cell costs in memory, even when empty.


class UnreadableError(ValueError):
    """Its message goes after "Cannot read FILE:"."""


def check_width(width: int) -> None:
    if width > MOST_COLUMNS:
        raise UnreadableError(f"it has over {MOST_COLUMNS:,} columns. Keep those that you need")


def too_long(what: str) -> UnreadableError:
    return UnreadableError(f"{what} has over {MOST_ROW_CHARACTERS:,} characters")


def table_of_grid(grid: Iterable[Row]) -> Iterator[pl.DataFrame]:
    """Find the header among titles and empty rows, and take what lies below it."""
    filled = ((n, row, width) for n, row in enumerate(grid, start=1) if (width := _width(row)))
    head = list(islice(filled, SAMPLE_ROWS))
    if not head:
        return
    usual = Counter(width for _, _, width in head).most_common(1)[0][0]
    # A header may be narrower than a ragged row, but so may a title such as "Product, Widget".
    top = next(place for place, (_, _, width) in enumerate(head) if width >= usual)
    if not columns.is_header(head[top][1]):
        top = next((place for place in range(top) if columns.is_header(head[place][1])), top)
    last, header, named = head[top]

    if columns.names_columns(header, [row for _, row, _ in head[top + 1 :]]):
        head = head[top + 1 :]
        if top:
            log.info("The header is in row %d; the rows above it are taken as a title.", last)
    else:
        last, header = head[0][0] - 1, [""] * max(len(row) for _, row, _ in head)
        log.info("The first row looks like data, so the file is read as having no header.")

    names = distinct_names([name.strip() for name in header[:MOST_COLUMNS]])
    yield frame(names[:named], [])
    for rows in batched(_body(chain(head, filled), header, last)):
        width = max(named, *map(len, rows))
        yield frame(names[:width], [row + [""] * (width - len(row)) for row in rows])


def _body(filled: Iterable[tuple[int, Row, int]], header: Row, last: int) -> Iterator[Row]:
    named, passed_over = _width(header), 0
    for number, row, width in filled:
        if width > len(header):
            raise UnreadableError(
                f"row {number} has {width} cells, but the header has {len(header)}. "
                "Put quotation marks around texts that hold the separator"
            )
        # In a table of one column, an empty row is a blank review and keeps its place.
        if len(header) == 1:
            yield from repeat([""], number - last - 1)
        else:
            passed_over += number - last - 1
        if row == header:
            passed_over += 1
        else:
            yield row[: max(width, named)]
        last = number
    if passed_over:
        log.info("Passed over %d empty rows or repeated headers.", passed_over)


def _width(row: Row) -> int:
    width = len(row)
    while width and not row[width - 1].strip():
        width -= 1
    check_width(width)
    return width


def batched(rows: Iterable[Row]) -> Iterator[list[Row]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += sum(map(len, row)) + _CELL_CHARACTERS * len(row)
        if len(batch) == BATCH_ROWS or size > BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def distinct_names(header: Iterable[str]) -> list[str]:
    names: dict[str, None] = {}
    for place, name in enumerate(header, start=1):
        name = name.replace("\0", "") or f"column_{place}"  # Arrow ends a name at a NUL.
        if re.fullmatch(r"(?s)\*|\^.*\$", name):  # Polars would read these as patterns.
            name = f"input_{name}"
        while name in names or name == NUMBER:
            name = f"{name}_{place}"
        names[name] = None
    return list(names)


def frame(names: Sequence[str], rows: Sequence[Row]) -> pl.DataFrame:
    return pl.DataFrame(rows, schema=dict.fromkeys(names, pl.String), orient="row")
