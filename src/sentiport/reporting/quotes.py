"""Choosing what to quote: typical sentences for a theme, and single reviews worth reading."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import polars as pl

from sentiport.batches import Total, sums
from sentiport.reporting.html import Piece, marked
from sentiport.reporting.summary import Summary, complaints_in, said_in
from sentiport.schema import Sentiment
from sentiport.text import sentence_around, sentence_cuts
from sentiport.themes import english

_MOST_TYPICAL, _MOST_SEVERE = 4, 5
_REACH = 1000  # Further than any quote.
_SIDE = ("theme", "sentiment")
_GRAVE = rf"(?i)\b({'|'.join(sorted(english.GRAVE))})(s|ed|ing|mers?)?\b"


@dataclass(frozen=True)
class Quote:
    row: int
    pieces: list[Piece]


class Quotes:
    def __init__(self, summary: Summary, themes: Sequence[str]) -> None:
        shown = pl.col("theme").is_in(themes)

        def uses(*names: str) -> Total:
            return sums(lambda b: _worded(b, shown).select(*_SIDE, *names), *_SIDE, *names)

        self._terms, opinions, self._words, severe = summary.gather(
            uses("term", "kind"), uses("opinion"), uses("words"), Total(_severity, _severest)
        )
        self.severe = severe.to_dicts()
        terms = self._terms.group_by(*_SIDE, "term").agg(pl.sum("count"))
        usual = [counts.filter(pl.col("count") > 1) for counts in (terms, opinions)]
        [self._typical] = summary.gather(Total(partial(_typicality, shown, *usual), _most_typical))

    def typical(self, theme: str, sentiment: Sentiment, most: int) -> list[Quote]:
        best = self._typical.filter(theme=theme, sentiment=sentiment).head(most)
        return list(map(_quote, best.iter_rows(named=True)))

    def opinions(self, theme: str, sentiment: Sentiment, most: int) -> list[str]:
        """The commonest short opinions, other than the theme's own name."""
        counts = self._words.filter(pl.col("words") != theme, theme=theme, sentiment=sentiment)
        return counts.sort(-pl.col("count"), "words")["words"].head(most).to_list()

    def parts(self, theme: str, sentiment: Sentiment, most: int) -> list[str]:
        """What a broad theme is mostly made of: the dishes behind "food"."""
        named = self._terms.filter(theme=theme, sentiment=sentiment, kind="aspect")
        counts = named.filter(pl.col("count") > 1, pl.col("term") != theme)
        return counts.sort(-pl.col("count"), "term")["term"].head(most).to_list()


def _worded(batch: pl.DataFrame, shown: pl.Expr) -> pl.DataFrame:
    words = pl.when(kind="phrase").then("term").otherwise(pl.col("opinion").str.to_lowercase())
    short = (pl.col("kind") != "echo") & (words.str.count_matches(" ") < 4)
    return said_in(batch).filter(shown).with_columns(words=pl.when(short).then(words))


def _typicality(
    shown: pl.Expr, terms: pl.DataFrame, opinions: pl.DataFrame, batch: pl.DataFrame
) -> pl.DataFrame:
    """Sure, in the theme's usual words, and long enough to say something."""
    words = pl.col("sentence").str.count_matches(r"\S+")
    fit = (words / 12).clip(upper_bound=1) * (35 / words).clip(upper_bound=1)
    usual = pl.col("count").fill_null(1) * pl.col("count_right").fill_null(1)
    scored = (
        said_in(batch, "text", "recent")
        .filter(shown)
        .join(terms, [*_SIDE, "term"], "left")
        .join(opinions, [*_SIDE, "opinion"], "left", nulls_equal=True)
        .with_columns(score=pl.col("confidence") * fit * usual**0.15)
    )
    # Of a long text, only the part near the finding travels on.
    first = (pl.min_horizontal("start", "opinion_start") - _REACH).clip(lower_bound=0)
    last = pl.max_horizontal("end", "opinion_end") + _REACH
    return _most_typical(scored).with_columns(
        pl.col("text").str.slice(first, last - first),
        pl.col("start", "end", "opinion_start", "opinion_end") - first,
    )


def _most_typical(said: pl.DataFrame) -> pl.DataFrame:
    best = said.sort(~pl.col("recent"), pl.col("kind") == "echo", -pl.col("score"), "row")
    distinct = best.filter(pl.struct(*_SIDE, "sentence").is_first_distinct())
    return distinct.filter(pl.int_range(pl.len()).over(_SIDE) < _MOST_TYPICAL)


def _severity(batch: pl.DataFrame) -> pl.DataFrame:
    """Of recent negative reviews. Those that speak of harm, fraud or the law come first."""
    grave = pl.col("text").str.count_matches(_GRAVE).clip(upper_bound=2)
    detail = pl.col("len").fill_null(0).clip(upper_bound=4) / 4
    low = (5 - pl.col("stars").fill_null(3)) / 4
    score = pl.col("p_negative") * (1.5 * grave + detail + low + 0.1)
    negative = batch.filter("recent", sentiment="negative")
    complaints = complaints_in(negative).group_by("row").len()
    return negative.join(complaints, "row", "left").select(
        "row", "text", "day", "stars", score=score
    )


def _severest(reviews: pl.DataFrame) -> pl.DataFrame:
    ordered = reviews.sort(-pl.col("score"), "row")
    return ordered.filter(pl.col("text").is_first_distinct()).head(_MOST_SEVERE)


def _quote(finding: Mapping[str, Any]) -> Quote:
    text, marks = finding["text"], marks_of(finding)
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
