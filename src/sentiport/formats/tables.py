"""A file of reviews as a table of strings, with every value as it was saved."""

import csv
import io
import json
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import clevercsv
import fastexcel
import polars as pl

from sentiport.errors import SentiportError, first_line
from sentiport.formats import columns, files

log = logging.getLogger(__name__)

Grid = list[list[str]]
_SAMPLE_CHARACTERS = 20_000
_SAMPLE_ROWS = 50
_NO_SEPARATOR = "\uffff"  # Not a character, so no text holds it.


def read_table(path: Path, may_be_empty: bool = False) -> pl.DataFrame:
    content = files.read_bytes(path)
    kind = _kind(path)
    try:
        if content.startswith(b"PAR1"):
            table = _of_records(pl.read_parquet(content).iter_rows(named=True))
        elif content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            table = _workbook(content)
        elif kind in (".jsonl", ".ndjson", ".json"):
            table = _of_records(_json_records(files.decode(content, path)))
        else:
            table = _delimited(files.decode(content, path), only_if_named=kind in (".txt", ""))
    except (ValueError, RecursionError, pl.exceptions.PolarsError, fastexcel.FastExcelError) as e:
        raise SentiportError(f"Cannot read {path}: {first_line(e)}.") from e
    if table.is_empty() and not may_be_empty:
        raise SentiportError(f"{path} holds no reviews. Check that it is the right file.")
    return table


def is_table(path: Path) -> bool:
    return _kind(path) in (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet")


def _kind(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _json_records(text: str) -> Iterable[Any]:
    # Numbers stay as they were written: 5.0 is not 5, and a long ID keeps its digits.
    decoder = json.JSONDecoder(parse_float=str, parse_int=str)
    visible, position = re.compile(r"\S"), 0
    while opening := visible.search(text, position):
        value, position = decoder.raw_decode(text, opening.start())
        # A whole file such as {"reviews": [{...}, {...}]}.
        alone = not visible.search(text, position) and not text[: opening.start()].strip()
        if alone and isinstance(value, dict) and not _has_text(value):
            lists = [
                v for v in value.values() if v and isinstance(v, list) and isinstance(v[0], dict)
            ]
            value = max(lists, key=len, default=value)
        yield from value if isinstance(value, list) else [value]


def _has_text(record: dict[str, Any]) -> bool:
    return columns.names_a_text([name for name, value in record.items() if isinstance(value, str)])


def _of_records(records: Iterable[Any]) -> pl.DataFrame:
    rows = [dict(_flat(r)) if isinstance(r, dict) else {"text": r} for r in records]
    names = list(dict.fromkeys(name for row in rows for name in row))
    return _frame(names, [[_cell(row.get(name)) for name in names] for row in rows])


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if value and isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _cell(value: object) -> str:
    if isinstance(value, dict | list | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    # JSON can hold half of an emoji that a scraper cut through, which UTF-8 cannot.
    return "" if value is None else re.sub("[\ud800-\udfff]", "\ufffd", str(value))


def _workbook(content: bytes) -> pl.DataFrame:
    """The sheet with the most text, and any others with the same columns."""
    book = fastexcel.read_excel(content)
    sheets = {}
    for name in book.sheet_names:
        cells = book.load_sheet(name, header_row=None, dtypes="string").to_polars()
        sheets[name] = _of_grid([list(row) for row in cells.fill_null("").iter_rows()])
    largest = max(sheets.values(), key=pl.DataFrame.estimated_size)
    alike = {name: sheet for name, sheet in sheets.items() if sheet.columns == largest.columns}
    if len(sheets) > 1:
        log.info("Of the sheets %s, reading %s.", ", ".join(sheets), ", ".join(alike))
    return pl.concat(alike.values())


def _delimited(text: str, only_if_named: bool) -> pl.DataFrame:
    """A CSV file or, if `only_if_named` and no header names a text column, one review a line."""
    sample = text[:_SAMPLE_CHARACTERS].replace("\0", " ")  # The detector stops at a NUL.
    if hint := re.match(r'"?sep=(.)"?\s*[\r\n]', text):  # Excel's way to name the separator.
        separator, text = hint[1], text[hint.end() :]
    else:
        dialect = clevercsv.Detector().detect(sample, delimiters=list(",;\t|"))
        separator = dialect.delimiter if dialect else ","

    opening = re.split(r"[\r\n]+", sample.strip())[:5]
    named = separator and any(
        # "Good food, location" is a review, though "location" is a usual name.
        columns.is_header(cells := line.split(separator))
        and (columns.names_a_text(cells) or not (only_if_named or f"{separator} " in line))
        for line in opening
    )
    if only_if_named and not named:
        lines = [line.rstrip("\r\n") for line in io.StringIO(text.rstrip("\r\n"), newline="")]
        return _frame(["text"], [[line] for line in lines])

    grid = _cells(text, separator or _NO_SEPARATOR)
    # Prose has a space after its commas. Such a file is one column that nobody quoted.
    later = [cell for row in grid[:_SAMPLE_ROWS] for cell in row[1:]]
    if not named and sum(cell.startswith(" ") for cell in later) > len(later) / 2:
        grid = _cells(text, _NO_SEPARATOR)
    return _of_grid(grid)


def _cells(text: str, separator: str) -> Grid:
    csv.field_size_limit(files.MOST_BYTES - 1)
    # Strict, because a lenient reader lets an unclosed quote swallow the rows after it.
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
    grid: Grid = []
    try:
        grid.extend(reader)
    except csv.Error as error:
        raise ValueError(
            f"row {len(grid) + 1} has a quotation mark out of place ({error}). "
            "Mend it, or save the file again from a spreadsheet"
        ) from error
    return grid


def _of_grid(grid: Grid) -> pl.DataFrame:
    """Find the header among titles and empty rows, and take what lies below it."""
    widths = [_width(row) for row in grid]
    filled = [number for number, width in enumerate(widths) if width]
    if not filled:
        return pl.DataFrame()
    usual = Counter(widths[number] for number in filled[:_SAMPLE_ROWS]).most_common(1)[0][0]
    # A header may be narrower than a ragged row, but so may a title such as "Product, Widget".
    top = next(n for n in filled if widths[n] >= usual)
    if not columns.is_header(grid[top]):
        top = next((n for n in filled if n < top and columns.is_header(grid[n])), top)
    below = [grid[number] for number in filled[:_SAMPLE_ROWS] if number > top]

    if columns.names_columns(grid[top], below):
        header, body = grid[top], range(top + 1, filled[-1] + 1)
        if top > filled[0]:
            log.info("The header is in row %d; the rows above it are taken as a title.", top + 1)
    else:
        header, body = [""] * max(widths), range(filled[0], filled[-1] + 1)
        log.info("The first row looks like data, so the file is read as having no header.")
    if wide := next((number for number in body if widths[number] > len(header)), None):
        raise ValueError(
            f"row {wide + 1} has {widths[wide]} cells, but the header has {len(header)}. "
            "Put quotation marks around texts that hold the separator"
        )

    # In a table of one column, an empty row is a blank review and keeps its place.
    kept = [n for n in body if len(header) == 1 or (widths[n] and grid[n] != header)]
    if len(kept) < len(body):
        log.info("Passed over %d empty rows or repeated headers.", len(body) - len(kept))
    width = max([widths[top], *(widths[number] for number in kept)])
    rows = [grid[number][:width] + [""] * (width - len(grid[number])) for number in kept]
    return _frame([name.strip() for name in header[:width]], rows)


def _width(row: list[str]) -> int:
    return next((place for place in range(len(row), 0, -1) if row[place - 1].strip()), 0)


def _frame(header: list[str], rows: Grid) -> pl.DataFrame:
    names: dict[str, type[pl.String]] = {}
    for place, name in enumerate(header, start=1):
        name = name or f"column_{place}"
        if re.fullmatch(r"\*|\^.*\$", name):  # Polars would read these as patterns.
            name = f"input_{name}"
        while name in names:
            name = f"{name}_{place}"
        names[name] = pl.String
    return pl.DataFrame(rows, schema=names, orient="row")
