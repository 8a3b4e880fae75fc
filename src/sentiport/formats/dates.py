"""A column of dates, however they are spelt."""

import re
import warnings
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta

import polars as pl
from dateutil import parser

from sentiport.errors import SentiportError

_DAY_AND_MONTH = re.compile(r"(\d{1,2})[./-](\d{1,2})[./-](?:\d{4}|\d{2})\b")
_EXCEL_EPOCH = date(1899, 12, 30)


class AmbiguousDatesError(SentiportError):
    """The column does not show whether the day or the month comes first."""


def dates_of(cells: pl.Series, order: str | None = None) -> pl.Series | None:
    """Each cell's calendar day as written, null if it has none; None if these are not dates."""
    cells = cells.str.strip_chars()
    distinct = cells.filter(cells != "").unique(maintain_order=True)
    if not any(_day(cell, False) or _day(cell, True) for cell in distinct.head(30)):
        return None
    day_first = order == "dmy" if order else _day_comes_first(distinct, cells.name)
    # Programs write 0001-01-01, 1970-01-01 or 9999-12-31 for "no date".
    read = ((cell, _day(cell, day_first)) for cell in distinct)
    days = {cell: day if day and 1980 < day.year < 2100 else None for cell, day in read}
    if sum(day is not None for day in days.values()) < len(days) / 2:
        return None
    return pl.Series(cells.name, [days.get(cell) for cell in cells], pl.Date)


def _day_comes_first(cells: Iterable[str], name: str) -> bool:
    pairs = [(int(m[1]), int(m[2])) for m in map(_DAY_AND_MONTH.match, cells) if m]
    day_first, month_first = (any(pair[place] > 12 for pair in pairs) for place in (0, 1))
    if day_first == month_first and any(first != second for first, second in pairs):
        raise AmbiguousDatesError(
            f"The dates in {name!r} do not show whether the day or the month comes first. "
            "Give --date-order dmy or --date-order mdy."
        )
    return day_first


def _day(cell: str, day_first: bool) -> date | None:
    try:
        if re.fullmatch(r"[2-6]\d{4}(\.\d+)?", cell):
            return _EXCEL_EPOCH + timedelta(int(float(cell)))
        if re.fullmatch(r"\d{9,10}(\.\d+)?|1\d{12}", cell):
            seconds = float(cell) / (1000 if float(cell) > 1e12 else 1)
            return datetime.fromtimestamp(seconds, UTC).date()
        if re.match(r"(19|20)\d\d-?\d\d-?\d\d", cell):
            return date.fromisoformat(cell[: 10 if "-" in cell[:5] else 8])
        if not 6 <= len(cell) <= 60 or cell.isdecimal():
            return None
        pair = _DAY_AND_MONTH.match(cell)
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
