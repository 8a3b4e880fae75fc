"""A column of ratings on any usual scale, as 1 to 5 stars."""

import polars as pl

from sentiport.schema import Sentiment

_NUMBER = r"(-?\d+(?:[.,]\d+)?)"
_RATING = rf"(?i)^[\p{{L}}\s:]{{0,20}}{_NUMBER}\s*(?:(?:out of|/)\s*(\d+))?[\p{{L}}\s★]{{0,10}}$"
# Each scale's lowest and highest mark. The first one that holds every rating is taken.
_SCALES = ((1, 5), (0, 1), (-1, 1), (0, 2), (0, 4), (0, 5), (1, 10), (0, 10), (10, 50), (0, 100))


def stars_of(cells: pl.Series) -> pl.Series | None:
    """Stars, null for a blank cell; or None if the cells are not ratings."""
    cells = cells.str.strip_chars()
    drawn = cells.str.contains(r"^[★⭐][★⭐☆\ufe0f]*$")
    written = cells.str.extract(_RATING, 1).str.replace(",", ".").cast(pl.Float64)
    marks = cells.str.count_matches("[★⭐]").cast(pl.Float64).zip_with(drawn, written)
    given: list[float] = marks.drop_nulls().to_list()
    if not given or len(given) < 0.9 * len(cells.filter(cells != "")):
        return None
    stated: list[float] = (
        cells.str.extract(_RATING, 2).drop_nulls().cast(pl.Float64, strict=False).to_list()
    )
    least, most = min(given), max(given + stated)
    for low, high in _SCALES:
        if low <= least and most <= high:
            return ((marks - low) * 4 / (high - low) + 1).alias(cells.name)
    return None


def sentiment_of_stars(stars: float) -> Sentiment:
    return "positive" if stars >= 3.5 else "negative" if stars <= 2.5 else "neutral"
