"""The numbers that the report shows. All of them count reviews, not mentions."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from itertools import pairwise
from typing import Literal

import polars as pl

from sentiport.batches import Batches, Step, Total, sums
from sentiport.errors import SentiportError
from sentiport.reporting.estimates import Share
from sentiport.schema import SENTIMENTS, Sentiment
from sentiport.themes.findings import GENERAL, PERSON, REQUEST, findings_in

Family = Literal["topic", "request", "person"]

_WINDOW_DAYS = (90, 180, 365, 730)
_ENOUGH_REVIEWS, _FEWEST_REVIEWS = 200, 50
_CUT_OFF = r"(?i)(\.\.\.|…)\s*(read |see |show )?more\s*$"
# Stars contradict a text when the model is at least this sure of the opposite.
_SURE = 0.85
CONTRADICTS = (
    ((pl.col("stars") <= 2) & (pl.col("p_positive") > _SURE))
    | ((pl.col("stars") >= 4) & (pl.col("p_negative") > _SURE))
).fill_null(False)
# Whole numbers add up alike in any order, so every way to split the rows gives one report.
_STAR_PARTS = 3600
_STARS = {"stars": (pl.col("stars") * _STAR_PARTS).round(), "rated": pl.col("stars").is_not_null()}
_MEAN_STARS = (pl.sum("stars") / pl.sum("rated") / _STAR_PARTS).fill_nan(None)


@dataclass(frozen=True)
class Tally:
    """The reviews that raise one theme with one sentiment."""

    theme: str
    sentiment: Sentiment
    recent: Share
    ever: int
    last_seen: date | None
    stars: float | None  # Their mean, among the recent ones.


def findings_of(batch: pl.DataFrame, *context: str) -> pl.DataFrame:
    """Those that have a theme to show."""
    return findings_in(batch, *context).filter(pl.col("theme") != GENERAL)


def said_in(batch: pl.DataFrame, *context: str) -> pl.DataFrame:
    """Each review's first finding of each theme and sentiment."""
    distinct = pl.struct("row", "theme", "sentiment").is_first_distinct()
    return findings_of(batch, *context).filter(distinct)


def complaints_in(batch: pl.DataFrame, *context: str) -> pl.DataFrame:
    return said_in(batch, *context).filter(sentiment="negative")


class Summary:
    def __init__(self, reviews: Batches, since: date | None) -> None:
        self._reviews = reviews
        [counts] = reviews.gather(sums(_counts, "status", "day", "sentiment"))
        by_status = counts.group_by("status").agg(pl.sum("count")).sort("status")
        self.statuses: dict[str, int] = dict(by_status.iter_rows())
        self.size = self.statuses.get("ok", 0)

        counts = counts.filter(status="ok")
        negative = pl.col("count").filter(sentiment="negative").sum()
        days = counts.drop_nulls("day").group_by("day").agg(pl.sum("count"), negative=negative)
        self.days = days.sort("day")
        if since and not (days["day"] >= since).any():
            newest = days["day"].max()
            cause = f"The newest review is from {newest!s}" if newest else "It has no dates"
            raise SentiportError(f"--since {since} leaves no review in the run. {cause}.")
        self.since = since or _recent_start(self.days)

        self._counts = _windowed(counts, self.since)
        self.recent_size: int = self._counts.filter("recent").select(pl.sum("count")).item()
        self.mean_stars: float | None = self._counts.filter("recent").select(_MEAN_STARS).item()
        self.cut_off = int(counts["cut_off"].sum())
        [self._tallies] = self.gather(Total(_tallies, _merged_tallies))

    def gather(self, *totals: Total) -> list[pl.DataFrame]:
        """Over the analysed reviews, which also have the column `recent`."""
        return self._reviews.gather(
            *(Total(partial(_part, total.part, self.since), total.merge) for total in totals)
        )

    def split(self, recent: bool = False) -> dict[Sentiment, Share]:
        counts = self._by_sentiment("count", recent)
        return {name: Share(counts.get(name, 0), sum(counts.values())) for name in SENTIMENTS}

    def contradictions(self) -> dict[str, int]:
        return self._by_sentiment("contradicts")

    def complaints_of(self, theme: str) -> int:
        return int(self._tallies.filter(theme=theme, sentiment="negative")["ever"].sum())

    def ranked(self, sentiment: Sentiment, family: Family = "topic") -> list[Tally]:
        """By recent reviews, then by all."""
        theme = pl.col("theme")
        asks, names = theme.str.starts_with(REQUEST), theme.str.starts_with(PERSON)
        belongs = {"topic": ~asks & ~names, "request": asks, "person": names}[family]
        tallies = (
            self._tallies.filter(belongs, sentiment=sentiment)
            .select("theme", "recent", "ever", "day", _MEAN_STARS.over("theme"))
            .sort("recent", "ever", "theme", descending=[True, True, False])
        )
        return [
            Tally(theme, sentiment, Share(recent, self.recent_size), *rest)
            for theme, recent, *rest in tallies.iter_rows()
        ]

    def leading(self, sentiment: Sentiment, most: int, family: Family = "topic") -> list[Tally]:
        """The top of the ranking, without themes that no recent review raises."""
        return [tally for tally in self.ranked(sentiment, family)[:most] if tally.recent.count]

    def _by_sentiment(self, column: str, recent: bool = False) -> dict[str, int]:
        counts = self._counts.filter("recent") if recent else self._counts
        totals = counts.drop_nulls("sentiment").group_by("sentiment").agg(pl.sum(column))
        return {sentiment: total for sentiment, total in totals.iter_rows() if total}


def _counts(batch: pl.DataFrame) -> pl.DataFrame:
    marks = {"contradicts": CONTRADICTS, "cut_off": pl.col("text").str.contains(_CUT_OFF)}
    return batch.select("status", "day", "sentiment", **marks, **_STARS)


def _windowed(frame: pl.DataFrame, since: date | None) -> pl.DataFrame:
    return frame.with_columns(recent=(pl.col("day") >= since).fill_null(False) if since else True)


def _part(part: Step, since: date | None, batch: pl.DataFrame) -> pl.DataFrame:
    return part(_windowed(batch.filter(status="ok"), since))


def _tallies(batch: pl.DataFrame) -> pl.DataFrame:
    said = said_in(batch, "day", "stars", "recent").with_columns(pl.when("recent").then("stars"))
    counts = said.select("theme", "sentiment", "day", "recent", ever=1, **_STARS)
    return counts.with_columns(pl.col("recent", "ever", *_STARS).cast(pl.Int64))


def _merged_tallies(tallies: pl.DataFrame) -> pl.DataFrame:
    by_theme = tallies.group_by("theme", "sentiment")
    return by_theme.agg(pl.max("day"), pl.sum("recent", "ever", *_STARS))


def _recent_start(days: pl.DataFrame) -> date | None:
    """The first day of the shortest window with enough reviews; None if that is the whole file."""
    if days.is_empty():
        return None
    strays = min(10, int(days["count"].sum()) // 20)
    later_reviews = pl.col("count").cum_sum(reverse=True) - pl.col("count")
    ordered = days.filter(later_reviews <= strays)["day"]
    # A mistyped year must not set "now".
    newest = ordered[-1]
    for earlier, later in pairwise(ordered):
        if later - earlier > timedelta(_WINDOW_DAYS[-1]):
            newest = earlier
            break
    for length in _WINDOW_DAYS:
        start: date = newest - timedelta(length - 1)
        if start <= days["day"][0]:
            return None
        needed = _FEWEST_REVIEWS if length == _WINDOW_DAYS[-1] else _ENOUGH_REVIEWS
        if days.filter(pl.col("day") >= start)["count"].sum() >= needed:
            return start
    return None
