"""Complaints over time: the charts, and the changes worth flagging."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

import polars as pl

from sentiport.batches import sums
from sentiport.reporting.changes import Change, find_changes
from sentiport.reporting.estimates import Share
from sentiport.reporting.summary import Summary, complaints_in

NEGATIVE_REVIEWS = ""  # The name of the series that is no theme's.
_WATCHED_THEMES = 12
_MOST_BARS = 30


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    share: Share


class Trends:
    def __init__(self, summary: Summary, charted: Iterable[str] = ()) -> None:
        # Chosen without regard to dates, or the choice itself would look like a change.
        tallies = sorted(summary.ranked("negative"), key=lambda t: (-t.ever, t.theme))
        self.watched = [NEGATIVE_REVIEWS, *(tally.theme for tally in tallies[:_WATCHED_THEMES])]
        wanted = pl.col("theme").is_in([*self.watched, *charted])

        def dated(batch: pl.DataFrame) -> pl.DataFrame:
            return complaints_in(batch, "day").filter(wanted).select("theme", "day")

        [self._complaints] = summary.gather(sums(dated, "theme", "day"))
        days = summary.days["day"]
        units = ("1d", "1w", "1mo", "1q", "1y")
        unit = next((u for u in units if days.dt.truncate(u).n_unique() <= _MOST_BARS), "10y")
        self._days = summary.days.with_columns(period=pl.col("day").dt.truncate(unit))

    def periods(self, name: str) -> list[Period]:
        day = pl.col("day")
        counts = (
            self._days.with_columns(said=self._series(name))
            .group_by("period")
            .agg(first=day.min(), last=day.max(), said=pl.sum("said"), total=pl.sum("count"))
            .sort("period")
        )
        return [Period(first, last, Share(k, n)) for _, first, last, k, n in counts.iter_rows()]

    def changes(self) -> list[Change]:
        series = {name: self._series(name).to_numpy() for name in self.watched}
        return find_changes(self._days["day"].to_numpy(), series, self._days["count"].to_numpy())

    def _series(self, name: str) -> pl.Series:
        """How many of each day's reviews complain of this theme."""
        if name == NEGATIVE_REVIEWS:
            return self._days["negative"]
        own = self._complaints.filter(theme=name)
        return (
            self._days.select("day")
            .join(own, "day", "left", maintain_order="left")["count"]
            .fill_null(0)
        )
