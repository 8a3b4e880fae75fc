"""A column of ratings on any usual scale, as 1 to 5 stars."""

import logging

import polars as pl

from sentiport.formats.spreadsheet import NO_VALUE
from sentiport.schema import Sentiment

log = logging.getLogger(__name__)

_NUMBER = r"(-?[0-9]+(?:[.,][0-9]+)?)"
_RATING = rf"(?i)^[\p{{L}}\s:]{{0,20}}{_NUMBER}\s*(?:(?:out of|/)\s*([0-9]+))?[\p{{L}}\s★]{{0,10}}$"
# Each scale's lowest and highest mark. The first that holds nearly every rating is taken.
_SCALES = ((1, 5), (0, 1), (-1, 1), (0, 2), (0, 4), (1, 10), (0, 10), (10, 50), (0, 100))


def stars_of(cells: pl.Series) -> pl.Series | None:
    """Stars, null where a cell has no rating; or None if the cells are not ratings."""
    cells = cells.str.strip_chars()
    drawn = cells.str.contains(r"^[★⭐][★⭐☆\ufe0f]*$")
    written = cells.str.extract(_RATING, 1).str.replace(",", ".").cast(pl.Float64)
    marks = cells.str.count_matches("[★⭐]").cast(pl.Float64).zip_with(drawn, written)
    given = marks.drop_nulls().to_numpy()
    if not len(given) or len(given) < 0.9 * len(cells.filter(~cells.str.contains(NO_VALUE))):
        return None
    stated = cells.str.extract(_RATING, 2).drop_nulls().cast(pl.Float64).mode().to_list()
    if (
        4 < given.max() <= 5
    ):  # Beside five stars, 0 means "not rated", and half a star is the least.
        marks = marks.replace(0.5, 1)
        given = given[given != 0].clip(min=1)
    for low, high in _SCALES if len(stated) != 1 else [(min(1, given.min()), max(2, stated[0]))]:
        # Most marks on a wider scale lie above a narrower one, so a few strays are mistakes.
        # But in a file of praise, a lone 0 is what tells 0 to 4 from 1 to 5.
        strays = given[(given < low) | (given > high)]
        if len(strays) <= (len(given) + 30) // 50 and not (low == 1 and 0 in strays):
            log.info("Reading %r as ratings from %d to %d.", cells.name, low, high)
            stars = ((marks - low) * 4 / (high - low) + 1).alias(cells.name)
            return stars.set(~stars.is_between(1, 5).fill_null(False), None)
    return None


def sentiment_of_stars(stars: float) -> Sentiment:
    return "positive" if stars >= 3.5 else "negative" if stars <= 2.5 else "neutral"
