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
_VISIBLE = re.compile(r"\S")
# JSON can hold half of an emoji that a scraper cut through, which UTF-8 cannot.
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")


def table_of_records(records: Iterable[Any]) -> Iterator[pl.DataFrame]:
    """Nested objects become columns such as `user.name`. A batch has the columns seen so far."""
    seen: dict[str, None] = {}

    def row_of(record: Any) -> Row:
        cells = dict(_flat(record if isinstance(record, Mapping) else {"text": record}))
        seen.update(dict.fromkeys(cells))
        grids.check_width(len(seen))
        return list(map(cells.get, seen, repeat("")))

    for rows in grids.batched(map(row_of, records)):
        names = grids.distinct_names(map(cell_of, seen))
        yield grids.frame(names, [row + [""] * (len(names) - len(row)) for row in rows])


def cell_of(value: object) -> str:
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
    """From JSON Lines, an array, or an object that wraps one: {"reviews": [{...}, {...}]}."""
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
    if not isinstance(value, dict):
        return [value]
    if columns.names_a_text([name for name, own in value.items() if isinstance(own, str)]):
        return [value]
    lists = [v for v in value.values() if v and isinstance(v, list) and isinstance(v[0], dict)]
    return max(lists, key=len, default=[value])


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
