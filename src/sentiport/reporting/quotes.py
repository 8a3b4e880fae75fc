"""Choosing what to quote: typical sentences for a theme, and single reviews worth reading."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from sentiport.reporting.html import Piece, marked
from sentiport.reporting.summary import Summary
from sentiport.schema import Sentiment
from sentiport.text import sentence_around, sentence_cuts
from sentiport.themes import english

# Stars contradict a text when the model is at least this sure of the opposite.
_SURE = 0.85
CONTRADICTS = ((pl.col("stars") <= 2) & (pl.col("p_positive") > _SURE)) | (
    (pl.col("stars") >= 4) & (pl.col("p_negative") > _SURE)
)


@dataclass(frozen=True)
class Quote:
    row: int
    pieces: list[Piece]


class Quotes:
    def __init__(self, summary: Summary) -> None:
        self._summary = summary
        self._texts = dict(summary.reviews.select("row", "text").iter_rows())

    def typical(self, theme: str, sentiment: Sentiment, most: int) -> list[Quote]:
        """Recent and sure, in the theme's usual words, and long enough to say something."""
        words = pl.col("sentence").str.count_matches(r"\S+")
        fit = (words / 12).clip(upper_bound=1) * (35 / words).clip(upper_bound=1)
        score = (
            pl.col("confidence") * fit * (pl.len().over("term") * pl.len().over("opinion")) ** 0.15
        )
        best = (
            self._summary.said.filter(theme=theme, sentiment=sentiment)
            .sort("recent", pl.col("kind") != "echo", score, descending=True, maintain_order=True)
            .unique("sentence", keep="first", maintain_order=True)
        )
        return [self._quote(finding) for finding in best.head(most).iter_rows(named=True)]

    def opinions(self, theme: str, sentiment: Sentiment, most: int) -> list[str]:
        """The commonest short opinions, other than the theme's own name."""
        said = self._summary.said.filter(pl.col("kind") != "echo", theme=theme, sentiment=sentiment)
        words = said.select(
            opinion=pl.when(kind="phrase")
            .then("term")
            .otherwise(pl.col("opinion").str.to_lowercase())
        )["opinion"].drop_nulls()
        short = words.filter((words.str.count_matches(" ") < 4) & (words != theme))
        counts = short.value_counts().sort("count", "opinion", descending=[True, False])
        return counts["opinion"].head(most).to_list()

    def parts(self, theme: str, sentiment: Sentiment, most: int) -> list[str]:
        """What a broad theme is mostly made of: the dishes behind "food"."""
        named = self._summary.said.filter(theme=theme, sentiment=sentiment, kind="aspect")
        counts = named.group_by("term").len().filter(pl.col("len") > 1, pl.col("term") != theme)
        return counts.sort("len", "term", descending=[True, False])["term"].head(most).to_list()

    def severe(self, most: int) -> pl.DataFrame:
        """Recent negative reviews: first those that speak of harm, fraud or the law."""
        grave = pl.col("text").str.count_matches(
            rf"(?i)\b({'|'.join(sorted(english.GRAVE))})(s|ed|ing|mers?)?\b"
        )
        complaints = self._summary.said.filter(sentiment="negative").group_by("row").len()
        detail = pl.col("len").fill_null(0).clip(upper_bound=4) / 4
        low = (5 - pl.col("stars").fill_null(3)) / 4
        score = pl.col("p_negative") * (1.5 * grave.clip(upper_bound=2) + detail + low + 0.1)
        return (
            self._summary.recent.filter(sentiment="negative")
            .join(complaints, "row", "left", maintain_order="left")
            .sort(score, descending=True, maintain_order=True)
            .unique("text", keep="first", maintain_order=True)
            .head(most)
        )

    def _quote(self, finding: Mapping[str, Any]) -> Quote:
        text, marks = self._texts[finding["row"]], marks_of(finding)
        start, end = min(mark[0] for mark in marks), max(mark[1] for mark in marks)
        sentence = sentence_around(text, sentence_cuts(text), start, end)
        return Quote(finding["row"], marked(text, *sentence, marks))


def marks_of(finding: Mapping[str, Any]) -> list[tuple[int, int, str]]:
    """First the words that make the finding's term, then the rest of it."""
    aspect = finding["start"], finding["end"]
    if finding["opinion"] is None:
        return [(*aspect, finding["sentiment"])]
    opinion = finding["opinion_start"], finding["opinion_end"]
    term, rest = (aspect, opinion) if finding["kind"] == "aspect" else (opinion, aspect)
    return [(*term, finding["sentiment"]), (*rest, "opinion")]
