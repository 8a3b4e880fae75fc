"""report.html."""

from collections.abc import Mapping, Sequence
from textwrap import shorten
from typing import Any

import polars as pl

from sentiport.report.counts import leaders, overall_split, ranked_themes
from sentiport.report.html import Piece, marked, render
from sentiport.schema import SENTIMENTS
from sentiport.text import sentence_around, sentence_cuts

# The page stays small for any file. The counts are exact, and mentions.csv has every quote.
_THEMES_A_SIDE = 20
_QUOTES = 12
_REVIEW_CHARACTERS = 400


def report_page(
    texts: Sequence[str], reviews: pl.DataFrame, mentions: pl.DataFrame, facts: Mapping[str, Any]
) -> str:
    ranking = ranked_themes(mentions)
    leading = {name: leaders(ranking, name, _THEMES_A_SIDE) for name in ("negative", "positive")}
    shown = ranking.join(pl.concat(leading.values()), "theme", "semi", maintain_order="left")
    surest = (
        mentions.join(shown, "theme", "semi", maintain_order="left")
        .sort("confidence", descending=True, maintain_order=True)
        .unique(["theme", "sentiment", "row"], keep="first", maintain_order=True)
        .unique(["theme", "sentiment", "sentence"], keep="first", maintain_order=True)
        .group_by("theme", "sentiment", maintain_order=True)
        .head(_QUOTES)
    )
    quotes: dict[tuple[str, str], list[tuple[int, list[Piece]]]] = {}
    for mention in surest.iter_rows(named=True):
        quote = mention["row"], _quote(texts[mention["row"] - 1], mention)
        quotes.setdefault((mention["theme"], mention["sentiment"]), []).append(quote)

    split = overall_split(reviews)
    return render(
        "report.html",
        facts=facts,
        split=split,
        judged=sum(split.values()),
        leading={name: table.head(5).to_dicts() for name, table in leading.items()},
        themes=shown.to_dicts(),
        theme_count=ranking.height,
        quotes=quotes,
        # With no themes to open, the reviews themselves are the evidence.
        examples={} if quotes else {name: _surest(texts, reviews, name) for name in SENTIMENTS},
    )


def _quote(text: str, mention: Mapping[str, Any]) -> list[Piece]:
    marks = [(mention["start"], mention["end"], mention["sentiment"])]
    if mention["opinion"]:
        marks.append((mention["opinion_start"], mention["opinion_end"], "opinion"))
    start, end = min(mark[0] for mark in marks), max(mark[1] for mark in marks)
    return marked(text, *sentence_around(text, sentence_cuts(text), start, end), marks)


def _surest(
    texts: Sequence[str], reviews: pl.DataFrame, sentiment: str
) -> list[tuple[int, list[Piece]]]:
    rows = (
        reviews.filter(pl.col("sentiment") == sentiment)
        .sort("confidence", descending=True, maintain_order=True)
        .head(_QUOTES)["row"]
    )
    return [(row, [Piece(shorten(texts[row - 1], _REVIEW_CHARACTERS), "")]) for row in rows]
