"""A column of dates, however they are spelt."""

import re
import warnings
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

import polars as pl
from dateutil import parser

from sentiport.batches import Batches, distinct_texts, sums
from sentiport.errors import SentiportError

_DAY_AND_MONTH = re.compile(
    r"(?:^|[^\d./-])([0-9]{1,2}) ?[./-] ?([0-9]{1,2}) ?[./-] ?(?:\d{4}|\d{2})\b"
)
_SAMPLE = 300
_EXCEL_EPOCH = date(1899, 12, 30)


class AmbiguousDatesError(SentiportError):
    """The column does not show whether the day or the month comes first."""


@dataclass(frozen=True)
class Dates:
    """How to read one column, as decided from all its cells."""

    column: str
    day_first: bool

    def days(self, batch: pl.DataFrame) -> pl.Series:
        """Each cell's calendar day as written, or null if it has none."""
        cells = _plain(batch.get_column(self.column))
        read = {cell: _day(cell, self.day_first) for cell in cells.unique()}
        # Programs write 0001-01-01, 1970-01-01 or 9999-12-31 for "no date".
        days = {cell: day for cell, day in read.items() if day and 1980 < day.year < 2100}
        return pl.Series(list(map(days.get, cells)), dtype=pl.Date)


def dates_in(batches: Batches, column: str, order: str | None = None) -> Dates | None:
    """None if the cells are not dates."""

    def filled(batch: pl.DataFrame) -> pl.DataFrame:
        cells = _plain(batch.get_column(column)).unique()
        return pl.DataFrame({"text": cells.filter(cells != "")}).with_columns(row=0)

    def pairs(batch: pl.DataFrame) -> pl.DataFrame:
        found = _plain(batch.get_column(column)).str.extract_groups(_DAY_AND_MONTH.pattern)
        return found.struct.unnest().drop_nulls().cast(pl.Int64)

    sample, written = batches.gather(distinct_texts(filled, _SAMPLE), sums(pairs, "1", "2"))
    cells = sample["text"].alias(column).to_frame()
    either = Dates(column, True).days(cells).fill_null(Dates(column, False).days(cells))
    if either.count() < max(1, len(either) / 2):
        return None
    if order:
        return Dates(column, order == "dmy")
    day_first, month_first = ((written[place] > 12).any() for place in "12")
    if day_first == month_first and (written["1"] != written["2"]).any():
        raise AmbiguousDatesError(
            f"The dates in {column!r} do not show whether the day or the month comes first. "
            "Give --date-order dmy or --date-order mdy."
        )
    return Dates(column, day_first)


def _plain(cells: pl.Series) -> pl.Series:
    """With one time for all times of day, so that a day is parsed once."""
    cells = cells.str.normalize("NFKC").str.strip_chars().str.head(100)
    return cells.str.replace(r"(^|[\sT])\d\d?:\d\d(:\d\d(\.\d+)?)?", "${1}01:00")


@lru_cache(maxsize=20_000)
def _day(cell: str, day_first: bool) -> date | None:
    try:
        if re.fullmatch(r"[2-6]\d{4}(\.\d+)?", cell):
            return _EXCEL_EPOCH + timedelta(int(float(cell)))
        if re.fullmatch(r"(\d{9,10}|1\d{9}(\d{3}){1,3})(\.\d+)?", cell):
            seconds = float(cell[:10])  # Any further digits are parts of a second.
            return datetime.fromtimestamp(seconds, UTC).date()
        if re.match(r"(19|20)\d\d-?\d\d-?\d\d", cell):
            return date.fromisoformat(cell[: 10 if "-" in cell[:5] else 8])
        if not 6 <= len(cell) <= 60 or cell.isdecimal():
            return None
        pair = _DAY_AND_MONTH.search(cell)
        # dateutil would quietly swap the two if the stated order gave no date.
        if pair and int(pair[2 if day_first else 1]) > 12:
            return None
        # It also fills what is missing from a default, so "3 weeks ago" would get a year.
        with warnings.catch_warnings(action="ignore"):
            first, second = (
                parser.parse(
                    cell,
                    default=datetime(year, year % 12, 1),
                    dayfirst=bool(pair) and day_first,
                    fuzzy=True,
                )
                for year in (2001, 2002)
            )
        return first.date() if first == second else None
    except (ValueError, OverflowError):
        return None
