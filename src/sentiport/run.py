"""A finished analysis, as Python sees it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

import polars as pl

from sentiport.answers import VERDICT
from sentiport.batches import Spool
from sentiport.formats.frames import Frame, InputFrame, kept_names
from sentiport.formats.grids import NUMBER
from sentiport.formats.tables import Table
from sentiport.reporting.summary import Summary
from sentiport.themes.tables import Themed, mentions_of, requests_of


@dataclass(frozen=True, repr=False, eq=False)
class Report:
    """The page, with the counts and the facts behind it."""

    html: str
    summary: Summary
    facts: dict[str, Any]

    def __repr__(self) -> str:
        complaints = ", ".join(tally.theme for tally in self.summary.leading("negative", 3))
        return (
            f"<sentiport.{type(self).__name__} of {self.facts['input']['rows']:,} rows; "
            f"top complaints: {complaints or 'none'}>"
        )

    def _repr_html_(self) -> str:
        # In a frame of its own, the page's styles and script cannot touch the notebook's.
        return (
            '<iframe title="sentiport report" sandbox="allow-scripts allow-forms" '
            f'style="width: 100%; height: 45rem; border: 0" srcdoc="{escape(self.html)}"></iframe>'
        )


@dataclass(frozen=True, repr=False, eq=False)
class Run(Report):
    """A report with its tables, each of which is brought into memory when first asked for."""

    themed: Themed[Spool]
    table: Table | None  # The input, unless the run was opened from its folder.
    given: InputFrame

    @cached_property
    def reviews(self) -> Frame:
        if self.given.frame is None:
            return pl.concat(self.batches("reviews"))
        return self.given.joined_with(
            pl.concat(b.select("row", *VERDICT) for b in self.themed.reviews)
        )

    @cached_property
    def mentions(self) -> Frame:
        return self.given.in_same_library(pl.concat(self.batches("mentions")))

    @cached_property
    def requests(self) -> Frame:
        return self.given.in_same_library(pl.concat(self.batches("requests")))

    @cached_property
    def themes(self) -> Frame:
        return self.given.in_same_library(self.themed.themes)

    def batches(self, name: str) -> Iterator[pl.DataFrame]:
        """The table "reviews", "mentions" or "requests", a few thousand reviews at a time."""
        if name != "reviews":
            return map(
                {"mentions": mentions_of, "requests": requests_of}[name], self.themed.reviews
            )
        if self.table is None:
            return (batch.drop("findings", "trained") for batch in self.themed.reviews)
        theirs = self.table.columns
        names = dict(zip(theirs, kept_names(theirs, ["row", *VERDICT]), strict=True))
        return (
            cells.rename({NUMBER: "row", **names}).hstack(answers.select(*VERDICT))
            for cells, answers in zip(self.table.batches, self.themed.reviews, strict=True)
        )
