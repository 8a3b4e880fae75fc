"""CSV and its kin, and text with one review a line."""

import csv
import re
from collections.abc import Iterator
from itertools import dropwhile, islice, repeat
from typing import IO, Literal

import clevercsv
import polars as pl

from sentiport.formats import columns, grids
from sentiport.formats.grids import Row, UnreadableError

_SAMPLE_CHARACTERS = 20_000
_NO_SEPARATOR = "\uffff"  # Not a character, so no text holds it.
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?\s*[\r\n]')  # Excel's way to name the separator.


def table_of_text(text: IO[str], kind: str) -> Iterator[pl.DataFrame]:
    """`kind` is the file name's ending. A .txt is a table only if it has a header."""
    sample = text.read(_SAMPLE_CHARACTERS).replace("\0", " ")  # The detector stops at a NUL.
    if hint := _SEPARATOR_HINT.match(sample):
        separator, sample = hint[1], sample[hint.end() :]
    else:
        dialect = clevercsv.Detector().detect(sample, delimiters=list(",;\t|"))
        separator = dialect.delimiter if dialect else ","

    may_be_lines = kind in (".txt", "")
    headers = [
        cells
        for line in re.split(r"[\r\n]+", sample.strip())[:5]
        if separator and columns.is_header(cells := line.split(separator))
        # "Good food, location" is a review, though "location" is a usual name.
        if columns.names_a_text(cells) or not (may_be_lines or f"{separator} " in line)
    ]
    if not headers:
        lenient = csv.reader(sample.splitlines(True), delimiter=separator or _NO_SEPARATOR)
        head = list(islice(filter(None, lenient), grids.SAMPLE_ROWS))
        # Prose has a space after its commas. Such a file is one column that nobody quoted.
        later = [cell for row in head for cell in row[1:]]
        if sum(cell.startswith(" ") for cell in later) > len(later) / 2:
            separator = ""
        # The sample may end in the middle of its last row.
        regular = separator and len(head) > 1 and {len(row) for row in head[:-1]} == {len(head[0])}
        if kind == ".txt" or (may_be_lines and not (regular and len(head[0]) > 1)):
            return (grids.frame(["text"], rows) for rows in grids.batched(_one_a_line(text)))
    spaced = bool(headers) and all(name.startswith(" ") for name in headers[0][1:])
    return grids.table_of_grid(_rows(text, separator or _NO_SEPARATOR, spaced))


def _lines(text: IO[str]) -> Iterator[str]:
    text.seek(0)
    for number, line in enumerate(iter(lambda: text.readline(grids.MOST_ROW_CHARACTERS + 1), "")):
        if len(line) > grids.MOST_ROW_CHARACTERS:
            raise grids.too_long(f"line {number + 1}")
        if number or not _SEPARATOR_HINT.match(line):
            yield line.removeprefix("\ufeff")  # Files that were joined keep each one's BOM.


def _one_a_line(text: IO[str]) -> Iterator[Row]:
    blanks = 0  # Those at the end of the file are no reviews.
    for line in _lines(text):
        if review := line.rstrip("\r\n"):
            yield from repeat([""], blanks)
            yield [review]
        blanks = 0 if review else blanks + 1


def _rows(text: IO[str], separator: str, spaced: bool) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), grids.MOST_ROW_CHARACTERS))
    unquoted = separator in "\t|" and _is_unquoted(text, separator)
    quoting: Literal[0, 3] = csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL
    # Strict, because a lenient reader lets an unclosed quote swallow the rows after it.
    reader = csv.reader(
        _lines(text), delimiter=separator, quoting=quoting, skipinitialspace=spaced, strict=True
    )
    done = 0
    try:
        for row in reader:
            done += 1
            yield row
    except csv.Error as error:
        raise UnreadableError(
            f"row {done + 1} has a quotation mark out of place ({error}). "
            "Mend it, or save the file again from a spreadsheet"
        ) from error


def _is_unquoted(text: IO[str], separator: str) -> bool:
    """Whether every line is a whole row as it stands, and one of them breaks CSV's quoting."""
    counts, broken = set(), False
    for line in dropwhile(lambda title: separator not in title, _lines(text)):
        if line.strip():
            counts.add(line.count(separator))
        if len(counts) > 1:
            return False
        if '"' in line and not broken:
            try:
                next(csv.reader([line], delimiter=separator, strict=True))
            except csv.Error:
                broken = True
    return broken
