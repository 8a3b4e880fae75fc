"""Records, from JSON, Parquet or a data frame, as batches of a table."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat
from typing import IO, Any

import polars as pl

from sentiport.formats import columns, grids
from sentiport.formats.grids import Row, UnreadableError

MOST_NESTING = 100
TOO_DEEP = f"its values are nested over {MOST_NESTING} deep"
_BLOCK = 2**20
_VISIBLE = re.compile(r"[^\s\ufeff]")  # Files that were joined keep each one's BOM.
# JSON can hold half of an emoji that a scraper cut through, which UTF-8 cannot.
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")


def table_of_records(records: Iterable[Any]) -> Iterator[pl.DataFrame]:
    """Nested objects become columns such as `user.name`. A batch has the columns seen so far."""
    seen: dict[str, None] = {}

    def row_of(record: Any) -> Row:
        if isinstance(record, list):
            raise UnreadableError('a review is a list. Save each as an object: {"text": "Fine"}')
        cells = dict(_flat(record if isinstance(record, Mapping) else {"text": record}))
        seen.update(dict.fromkeys(cells))
        grids.check_width(len(seen))
        return list(map(cells.get, seen, repeat("")))

    for rows in grids.batched(map(row_of, records)):
        names = grids.distinct_names(map(cell_of, seen))
        yield grids.frame(names, [row + [""] * (len(names) - len(row)) for row in rows])


def cell_of(value: object) -> str:
    if isinstance(value, bytes):  # Hive and Impala save strings so.
        value = value.decode(errors="backslashreplace")
    if isinstance(value, dict | list | bool):
        value = json.dumps(value, ensure_ascii=False, default=str)
    cell = "" if value is None else str(value)
    return cell if cell.isascii() else _HALF_A_CHARACTER.sub("\ufffd", cell)


def _flat(record: Mapping[str, Any], prefix: str = "", depth: int = 1) -> Iterator[tuple[str, str]]:
    if depth > MOST_NESTING:
        raise UnreadableError(TOO_DEEP)
    for name, value in record.items():
        if isinstance(value, dict) and value:
            yield from _flat(value, f"{prefix}{name}.", depth + 1)
        else:
            yield f"{prefix}{name}", cell_of(value)


def json_records(text: IO[str]) -> Iterator[Any]:
    """From JSON Lines, an array, or one object that holds all the reviews."""
    reader, first = _JsonReader(text), True
    while reader.peek():
        if reader.take("["):
            while not reader.take("]"):
                yield reader.value()
                if reader.peek() != "]" and not reader.take(","):
                    raise reader.fault("Expecting ',' or ']'")
        else:
            value = reader.value()
            yield from _unwrapped(value) if first and not reader.peek() else [value]
        first = False


def _unwrapped(value: Any) -> list[Any]:
    """The records in a file that is one JSON value."""
    if not isinstance(value, dict) or not value:
        return [value]
    parts = list(value.values())
    if all(map(_is_review, parts)):  # {"r1": {"text": "Fine"}, "r2": {"text": "Slow"}}
        return parts
    # An API's answer may have a "message" of its own beside the reviews.
    if len(reviews := max(_review_lists(value), key=len, default=[])) > _is_review(value):
        return reviews
    if _is_review(value):
        return [value]
    if lists := [own for own in parts if own and isinstance(own, list) and type(own[0]) is dict]:
        return max(lists, key=len)
    match value:
        case {"columns": list(names), "data": list(rows)} if all(type(r) is list for r in rows):
            return [dict(zip(map(cell_of, names), row, strict=True)) for row in rows]
    # By column, as pandas saves by default: {"text": {"0": "Fine", "1": "Slow"}}; or in lists.
    cells = [dict(enumerate(own)) if isinstance(own, list) else own for own in parts]
    if all(isinstance(own, dict) and own.keys() == cells[0].keys() for own in cells):
        return [dict(zip(value, (own[key] for own in cells), strict=True)) for key in cells[0]]
    return [value]


def _is_review(value: Any) -> bool:
    return isinstance(value, dict) and columns.names_a_text(
        [name for name, own in value.items() if isinstance(own, str)]
    )


def _review_lists(value: Any) -> Iterator[list[Any]]:
    if isinstance(value, dict):
        for own in value.values():
            yield from _review_lists(own)
    elif isinstance(value, list) and any(map(_is_review, value[: grids.SAMPLE_ROWS])):
        yield value


class _JsonReader:
    """The standard decoder over a window that slides. It takes NaN, as Python's exports have it."""

    def __init__(self, text: IO[str]) -> None:
        self._text, self._window, self._place, self._lines_before = text, "", 0, 0
        # Numbers stay as they were written: 5.0 is not 5, and a long ID keeps its digits.
        self._decoder = json.JSONDecoder(parse_float=str, parse_int=str)

    def peek(self) -> str:
        while not (visible := _VISIBLE.search(self._window, self._place)):
            if not self._slide():
                return ""
        self._place = visible.start()
        return visible[0]

    def take(self, mark: str) -> bool:
        found = self.peek() == mark
        self._place += found
        return found

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = self._decoder.raw_decode(self._window, self._place)
            except json.JSONDecodeError as error:
                # Only a fault near the window's edge, or an open string, can be the window's own.
                cut = error.pos > len(self._window) - 20 or error.msg.startswith("Unterminated")
                if not (cut and self._slide()):
                    raise self.fault(error.msg, error.pos) from error
            else:
                if end < len(self._window) - 20 or not self._slide():  # A number may go on.
                    self._place = end
                    return value

    def fault(self, cause: str, place: int | None = None) -> UnreadableError:
        line = self._lines_before + self._window.count("\n", 0, place or self._place) + 1
        return UnreadableError(f"line {line} is not valid JSON ({cause})")

    def _slide(self) -> bool:
        held = len(self._window) - self._place
        if held > grids.MOST_ROW_CHARACTERS:
            raise UnreadableError(f"{grids.too_long('one value')}. Save the reviews as JSON Lines")
        more = self._text.read(max(_BLOCK, min(held, grids.MOST_ROW_CHARACTERS + 1 - held)))
        if more:
            self._lines_before += self._window.count("\n", 0, self._place)
            self._window, self._place = self._window[self._place :] + more, 0
        return bool(more)
