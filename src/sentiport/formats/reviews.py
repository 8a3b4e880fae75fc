"""A user's file of reviews: its table, and each row's text, date, stars and group."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from sentiport.errors import SentiportError
from sentiport.formats import columns
from sentiport.formats.dates import AmbiguousDatesError, dates_of
from sentiport.formats.ratings import stars_of
from sentiport.formats.spreadsheet import NO_VALUE
from sentiport.formats.tables import read_table

log = logging.getLogger(__name__)

_NO_VALUE = re.compile(NO_VALUE)


@dataclass(frozen=True)
class Reviews:
    """Each method gives a series under its column's name, or None if there is no such column."""

    path: Path
    table: pl.DataFrame
    text_columns: list[str]
    texts: list[str]

    def column(self, name: str) -> pl.Series:
        return self.table.get_column(columns.named_column(self.table, name, self.path))

    def stars(self, asked: str | None = None) -> pl.Series | None:
        if asked == "none":
            return None
        if asked is None:
            stars = columns.rating_column(self._others())
        elif (stars := stars_of(self.column(asked))) is None:
            raise SentiportError(f"{asked!r} holds no ratings. Give another --rating, or none.")
        return stars

    def dates(self, asked: str | None = None, order: str | None = None) -> pl.Series | None:
        if order not in (None, "dmy", "mdy"):
            raise SentiportError(f"--date-order cannot be {order!r}. Give dmy or mdy.")
        if asked is None:
            try:
                dates = columns.date_column(self._others(), order)
            except AmbiguousDatesError as error:
                log.warning("%s Until then, the report has no trends.", error)
                return None
        elif asked == "none":
            return None
        elif (dates := dates_of(self.column(asked), order)) is None:
            raise SentiportError(f"{asked!r} holds no dates. Give another --date, or none.")
        if dates is not None:
            log.info("Dates are in %r.", dates.name)
        return dates

    def _others(self) -> pl.DataFrame:
        return self.table.drop(self.text_columns)


def read_reviews(path: Path, text: str | Sequence[str] = (), needed: Sequence[str] = ()) -> Reviews:
    """`needed` are other columns that the user named."""
    table = read_table(path)
    for name in needed:
        columns.named_column(table, name, path)
    asked = [text] if isinstance(text, str) else text
    names = [columns.named_column(table, name, path) for name in asked]
    names = names or columns.text_columns(table)
    hint = "" if asked or table.width == 1 else " (--text chooses another)"
    log.info("%s rows, with the text in %s%s.", f"{table.height:,}", columns.listed(names), hint)
    cells = zip(*(table.get_column(name) for name in names), strict=True)
    texts = ["" if all(map(_NO_VALUE.match, row)) else "\n".join(row) for row in cells]
    return Reviews(path, table, names, texts)
