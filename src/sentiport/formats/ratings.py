"""A column of ratings on any usual scale, as 1 to 5 stars."""

import logging
from dataclasses import dataclass

import polars as pl

from sentiport.batches import Batches, sums
from sentiport.formats.spreadsheet import NO_VALUE
from sentiport.schema import Sentiment

log = logging.getLogger(__name__)

_NUMBER = r"(-?[0-9]+(?:[.,][0-9]+)?(?:e[+-]?[0-9]{1,2})?)"
_RATING = (
    rf"(?i)^[\p{{L}}\s:]{{0,20}}{_NUMBER}\s*(?:(?:out of|/)\s*([0-9]{{1,3}}))?[\p{{L}}\s★]{{0,10}}$"
)
# Each scale's lowest and highest mark. The first that holds nearly every rating is taken.
_SCALES = ((1, 5), (0, 1), (-1, 1), (0, 2), (0, 4), (1, 10), (0, 10), (10, 50), (0, 100))


@dataclass(frozen=True)
class Ratings:
    """How to read one column, as decided from all its cells."""

    column: str
    low: float
    high: float
    halves: bool  # Whether half a star is the least, and counts as one.

    def stars(self, batch: pl.DataFrame) -> pl.Series:
        """Null where a cell has no rating."""
        marks = _read(batch.get_column(self.column))["mark"]
        marks = marks.replace(0.5, 1) if self.halves else marks
        stars = (marks - self.low) * 4 / (self.high - self.low) + 1
        return stars.set(~stars.is_between(1, 5).fill_null(False), None)


def ratings_in(batches: Batches, column: str) -> Ratings | None:
    """None if the cells are not ratings."""
    [cells] = batches.gather(sums(lambda batch: _read(batch.get_column(column)), "mark", "of"))
    given = cells.drop_nulls("mark")
    marks, counts = given["mark"].to_numpy(), given["count"].to_numpy()
    if not len(marks) or counts.sum() < 0.9 * int(cells["filled"].sum()):
        return None
    # Beside five stars, 0 means "not rated", and half a star is the least.
    if halves := bool(4 < marks.max() <= 5):
        marks, counts = marks[marks != 0].clip(min=1), counts[marks != 0]
    stated = given.drop_nulls("of").group_by("of").agg(pl.sum("count"))
    tops = stated.filter(pl.col("count") == pl.max("count"))["of"]
    for low, high in _SCALES if len(tops) != 1 else [(min(1, marks.min()), max(2, tops[0]))]:
        # Most marks on a wider scale lie above a narrower one, so a few strays are mistakes.
        # But in a file of praise, a lone 0 is what tells 0 to 4 from 1 to 5.
        strays = (marks < low) | (marks > high)
        if counts[strays].sum() <= (counts.sum() + 30) // 50 and not (low == 1 and 0 in marks):
            log.info("Reading %r as ratings from %g to %g.", column, low, high)
            return Ratings(column, float(low), float(high), halves)
    return None


def sentiment_of_stars(stars: float) -> Sentiment:
    return "positive" if stars >= 3.5 else "negative" if stars <= 2.5 else "neutral"


def _read(cells: pl.Series) -> pl.DataFrame:
    """Each cell's mark, the top mark that it states, and whether it has anything in it."""
    cells = cells.str.normalize("NFKC").str.strip_chars()
    drawn = cells.str.contains(r"^[★⭐][★⭐☆\ufe0f]*$")
    written = cells.str.extract(_RATING, 1).str.replace(",", ".").cast(pl.Float64)
    written = written.set(written.is_infinite().fill_null(False), None)
    return pl.DataFrame(
        {
            "mark": cells.str.count_matches("[★⭐]").cast(pl.Float64).zip_with(drawn, written),
            "of": cells.str.extract(_RATING, 2).cast(pl.Float64),
            "filled": ~cells.str.contains(NO_VALUE),
        }
    )
