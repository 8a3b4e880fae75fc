"""A user's reviews: which columns hold each row's text, date, stars and group."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from sentiport.batches import SHUFFLE_KEY, Batches, Total, distinct_texts
from sentiport.errors import SentiportError
from sentiport.formats import columns
from sentiport.formats.dates import AmbiguousDatesError, Dates, dates_in
from sentiport.formats.grids import NUMBER
from sentiport.formats.ratings import Ratings, ratings_in
from sentiport.formats.spreadsheet import NO_VALUE
from sentiport.formats.tables import Table, open_table

log = logging.getLogger(__name__)

_SAMPLE_ROWS, _SAMPLE_CELLS = 2000, 400_000
_SAMPLE_CHARACTERS = 5000  # Of a cell.


@dataclass(frozen=True)
class Layout:
    """The chosen columns."""

    text: list[str]
    date: Dates | None = None
    rating: Ratings | None = None
    by: str | None = None

    def read(self, batch: pl.DataFrame) -> pl.DataFrame:
        """From the user's columns to ours."""
        cells = list(map(pl.col, self.text))
        blank = pl.all_horizontal(cell.str.contains(NO_VALUE) for cell in cells)
        return batch.select(
            row=pl.col(NUMBER),
            text=pl.when(blank).then(pl.lit("")).otherwise(pl.concat_str(cells, separator="\n")),
            day=pl.lit(self.date.days(batch) if self.date else None, pl.Date),
            stars=pl.lit(self.rating.stars(batch) if self.rating else None, pl.Float64),
            group=pl.col(self.by).str.strip_chars() if self.by else pl.lit(None, pl.String),
        )

    def names(self) -> dict[str, list[str] | str | None]:
        date, rating = (own.column if own else None for own in (self.date, self.rating))
        return {"text": self.text, "date": date, "rating": rating, "by": self.by}


@dataclass(frozen=True)
class Chooser:
    """Finds each column that the user did not name. "none" says that there is no such column."""

    source: str
    names: list[str]
    batches: Batches

    def layout(
        self,
        text: str | Sequence[str] = (),
        date: str | None = None,
        date_order: str | None = None,
        rating: str | None = None,
        by: str | None = None,
    ) -> Layout:
        columns.check_named(self.names, (date, rating, by), self.source)
        texts = self.text(text)
        group = None if by is None else self.named(by)
        return Layout(texts, self.date(date, date_order, texts), self.rating(rating, texts), group)

    def named(self, name: str) -> str:
        return columns.named_column(self.names, str(name), self.source)

    def text(self, asked: str | Sequence[str]) -> list[str]:
        if names := list(map(self.named, [asked] if isinstance(asked, str | int) else asked)):
            return names
        names = columns.text_columns(self._sample)
        hint = " (--text chooses another)" if len(self.names) > 1 else ""
        log.info("The text is in %s%s.", columns.listed(names), hint)
        return names

    def rating(self, asked: str | None, text: Sequence[str]) -> Ratings | None:
        if asked == "none":
            return None
        if asked is None:
            likely = columns.rating_columns(self._sample.drop(set(text)))
            return next(filter(None, (ratings_in(self.batches, name) for name in likely)), None)
        if ratings := ratings_in(self.batches, self.named(asked)):
            return ratings
        raise SentiportError(f"{asked!r} holds no ratings. Give another --rating, or none.")

    def date(self, asked: str | None, order: str | None, text: Sequence[str]) -> Dates | None:
        if order not in (None, "dmy", "mdy"):
            raise SentiportError(f"--date-order cannot be {order!r}. Give dmy or mdy.")
        if asked == "none":
            return None
        if asked is not None:
            if dates := dates_in(self.batches, self.named(asked), order):
                return dates
            raise SentiportError(f"{asked!r} holds no dates. Give another --date, or none.")
        try:
            for name in columns.date_columns(self._sample.drop(set(text))):
                if dates := dates_in(self.batches, name, order):
                    log.info("Dates are in %r.", name)
                    return dates
        except AmbiguousDatesError as error:
            log.warning("%s Until then, the report has no trends.", error)
        return None

    @cached_property
    def _sample(self) -> pl.DataFrame:
        names = self.names
        size = min(_SAMPLE_ROWS, _SAMPLE_CELLS // len(names))

        def drawn(batch: pl.DataFrame) -> pl.DataFrame:
            keys = batch.select(row=pl.col(NUMBER)).select(SHUFFLE_KEY).to_series()
            return batch[keys.arg_sort().head(size)]

        def shortened(batch: pl.DataFrame) -> pl.DataFrame:
            return batch.select(NUMBER, pl.col(names).str.head(_SAMPLE_CHARACTERS))

        [sample] = self.batches.gather(Total(shortened, drawn))
        return sample.drop(NUMBER)


class Reviews:
    """A file's reviews, for training. All but `sample` hold a whole column in memory."""

    def __init__(self, table: Table, text: str | Sequence[str]) -> None:
        self._table = table
        self._chooser = Chooser(table.name, table.columns, table.batches)
        self.text_columns = self._chooser.text(text)

    @cached_property
    def table(self) -> pl.DataFrame:
        return self._table.whole()

    @cached_property
    def texts(self) -> list[str]:
        layout = Layout(self.text_columns)
        return [text for batch in self._table.batches for text in layout.read(batch)["text"]]

    def stars(self) -> pl.Series | None:
        ratings = self._chooser.rating(None, self.text_columns)
        return pl.concat(map(ratings.stars, self._table.batches)) if ratings else None

    def sample(
        self, most: int, rating: str | None = None, seed: int = 0, characters: int | None = None
    ) -> pl.DataFrame:
        """`text` and `stars` of up to `most` distinct texts that are not blank, in random order."""
        layout = Layout(self.text_columns, rating=self._chooser.rating(rating, self.text_columns))
        text = pl.col("text").str.slice(0, characters)
        drawn = distinct_texts(
            lambda batch: layout.read(batch).with_columns(text).filter(text != ""), most, seed=seed
        )
        return self._table.batches.gather(drawn)[0].select("text", "stars")


def read_reviews(path: Path, text: str | Sequence[str] = ()) -> Reviews:
    return Reviews(open_table(path), text)
