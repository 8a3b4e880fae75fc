"""The numbers that the report shows. All of them count reviews, not mentions."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from typing import Literal

import polars as pl

from sentiport.errors import SentiportError
from sentiport.reporting.estimates import Share
from sentiport.schema import SENTIMENTS, Sentiment
from sentiport.themes.findings import GENERAL, PERSON, REQUEST

Family = Literal["topic", "request", "person"]

_WINDOW_DAYS = (90, 180, 365, 730)
_ENOUGH_REVIEWS, _FEWEST_REVIEWS = 200, 50


@dataclass(frozen=True)
class Tally:
    """The reviews that raise one theme with one sentiment."""

    theme: str
    sentiment: Sentiment
    recent: Share
    ever: int
    last_seen: date | None
    stars: float | None  # Their mean, among the recent ones.


class Summary:
    def __init__(self, answers: pl.DataFrame, findings: pl.DataFrame, since: date | None) -> None:
        reviews = answers.filter(pl.col("status") == "ok").drop("mentions")
        days = reviews["day"].drop_nulls()
        if since and not (days >= since).any():
            cause = f"The newest review is from {days.max()!s}" if len(days) else "It has no dates"
            raise SentiportError(f"--since {since} leaves no review in the run. {cause}.")
        self.since = since or _recent_start(days)
        recent = (pl.col("day") >= self.since).fill_null(False) if self.since else pl.lit(True)
        self.reviews = reviews.with_columns(recent=recent)
        self.recent = self.reviews.filter("recent")

        theme = pl.col("theme")
        family = (
            pl.when(theme.str.starts_with(REQUEST))
            .then(pl.lit("request"))
            .when(theme.str.starts_with(PERSON))
            .then(pl.lit("person"))
            .otherwise(pl.lit("topic"))
        )
        context = self.reviews.select("row", "day", "stars", "group", "recent")
        self.findings = (
            findings.filter(theme != GENERAL)
            .with_columns(family=family)
            .join(context, "row", maintain_order="left")
        )
        self.said = self.findings.unique(
            ["row", "theme", "sentiment"], keep="first", maintain_order=True
        )

    def split(self, recent: bool = False) -> dict[Sentiment, Share]:
        verdicts = (self.recent if recent else self.reviews)["sentiment"].drop_nulls()
        return {name: Share(int((verdicts == name).sum()), len(verdicts)) for name in SENTIMENTS}

    def complains(self, theme: str | None) -> pl.Series:
        """For each analysed review, whether it complains of this theme."""
        rows = self.said.filter(pl.col("theme").eq_missing(theme), sentiment="negative")["row"]
        return self.reviews["row"].is_in(rows.implode())

    def ranked(self, sentiment: Sentiment, family: Family = "topic") -> list[Tally]:
        """By recent reviews, then by all."""
        tallies = (
            self.said.filter(sentiment=sentiment, family=family)
            .group_by("theme")
            .agg(
                recent=pl.col("recent").sum(),
                ever=pl.len(),
                last_seen=pl.col("day").max(),
                stars=pl.col("stars").filter("recent").mean(),
            )
            .sort("recent", "ever", "theme", descending=[True, True, False])
        )
        return [
            Tally(theme, sentiment, Share(recent, self.recent.height), *rest)
            for theme, recent, *rest in tallies.iter_rows()
        ]

    def leading(self, sentiment: Sentiment, most: int, family: Family = "topic") -> list[Tally]:
        """The top of the ranking, without themes that no recent review raises."""
        return [tally for tally in self.ranked(sentiment, family)[:most] if tally.recent.count]


def _recent_start(days: pl.Series) -> date | None:
    """The first day of the shortest window with enough reviews; None if that is the whole file."""
    if days.is_empty():
        return None
    ordered = days.sort()
    # A mistyped year must not set "now".
    newest = ordered[-1]
    for earlier, later in pairwise(ordered.tail(1 + min(10, len(days) // 20))):
        if later - earlier > timedelta(_WINDOW_DAYS[-1]):
            newest = earlier
            break
    for length in _WINDOW_DAYS:
        start: date = newest - timedelta(length - 1)
        if start <= ordered[0]:
            return None
        needed = _FEWEST_REVIEWS if length == _WINDOW_DAYS[-1] else _ENOUGH_REVIEWS
        if (days >= start).sum() >= needed:
            return start
    return None
