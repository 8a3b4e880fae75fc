"""Complaints over time: the charts, and the changes worth flagging."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from sentiport.reporting.changes import Change, find_changes
from sentiport.reporting.estimates import Share
from sentiport.reporting.summary import Summary

NEGATIVE_REVIEWS = ""  # The name of the series that is no theme's.
_WATCHED_THEMES = 12
_MOST_BARS = 30


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    share: Share


class Trends:
    def __init__(self, summary: Summary) -> None:
        self._summary = summary
        self._dated = summary.reviews.drop_nulls("day").select("day", "sentiment")
        days = self._dated["day"]
        units = ("1d", "1w", "1mo", "1q", "1y")
        unit = next((u for u in units if days.dt.truncate(u).n_unique() <= _MOST_BARS), "10y")
        self._dated = self._dated.with_columns(period=pl.col("day").dt.truncate(unit))

    def series(self, name: str) -> pl.Series:
        """Which dated reviews complain of this theme."""
        if name == NEGATIVE_REVIEWS:
            return (self._dated["sentiment"] == "negative").fill_null(False)
        return self._summary.complains(name).filter(self._summary.reviews["day"].is_not_null())

    def periods(self, name: str) -> list[Period]:
        day = pl.col("day")
        counts = (
            self._dated.with_columns(said=self.series(name))
            .group_by("period")
            .agg(first=day.min(), last=day.max(), count=pl.col("said").sum(), total=pl.len())
            .sort("period")
        )
        return [Period(first, last, Share(k, n)) for _, first, last, k, n in counts.iter_rows()]

    def watched(self) -> list[str]:
        """Chosen without regard to dates, or the choice itself would look like a change."""
        tallies = sorted(self._summary.ranked("negative"), key=lambda t: (-t.ever, t.theme))
        return [NEGATIVE_REVIEWS, *(tally.theme for tally in tallies[:_WATCHED_THEMES])]

    def changes(self) -> list[Change]:
        series = {name: self.series(name).to_numpy() for name in self.watched()}
        return find_changes(self._dated["day"].to_numpy(), series)
