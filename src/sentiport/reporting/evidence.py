"""The reviews that the page carries, so that each number can open onto them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import Any

import polars as pl

from sentiport.batches import SHUFFLE_KEY, Step, Total, rows
from sentiport.reporting.quotes import marks_of
from sentiport.reporting.summary import CONTRADICTS, Summary, findings_of, said_in

_MOST_BYTES = 5_000_000
_MOST_REVIEWS = 20_000


def evidence(summary: Summary, themes: Sequence[str], groups: Sequence[str]) -> list[list[Any]]:
    """Every review or, of a large file, a sample spread over the lists that the page can open.

    Each is `[row, text, day, stars, group, sentiment, contradicts, marks]`, and each mark is
    `[start, end, theme's index, sentiment]`.
    """
    shown = pl.col("theme").is_in(themes)
    order = _first_of_each_list(summary, shown, groups)

    def chosen(batch: pl.DataFrame) -> pl.DataFrame:
        return batch.join(order, "row", "semi", maintain_order="left")

    def fields(batch: pl.DataFrame) -> pl.DataFrame:
        return chosen(batch).select(
            *("row", "text", pl.col("day").cast(pl.String), pl.col("stars").round(1)),
            *("group", "sentiment", CONTRADICTS.alias("contradicts")),
        )

    reviews, findings = summary.gather(
        rows(fields), rows(lambda batch: findings_of(chosen(batch)).filter(shown).drop("sentence"))
    )
    index = {theme: number for number, theme in enumerate(themes)}
    marks = defaultdict(list)
    for finding in findings.iter_rows(named=True):
        start, end, sentiment = marks_of(finding)[0]
        marks[finding["row"]].append([start, end, index[finding["theme"]], sentiment])

    carried: list[list[Any]] = [
        [*values, marks[values[0]]]
        for values in order.join(reviews, "row", maintain_order="left").iter_rows()
    ]
    # In a page, JSON spells these four in six bytes each.
    sizes = (len(json.dumps(r)) + 5 * sum(map(r[1].count, "<>&'")) for r in carried)
    return sorted(
        compress(carried, _fitting(sizes)), key=lambda r: (r[2] or "", -r[0]), reverse=True
    )


def _first_of_each_list(summary: Summary, shown: pl.Expr, groups: Sequence[str]) -> pl.DataFrame:
    """The `row` of each list's first review, then of each one's second, while their texts fit."""
    size = pl.col("text").str.len_bytes()

    def of_reviews(*keys: str | pl.Expr) -> Step:
        return lambda batch: batch.select("row", size=size, list=pl.struct(keys))

    def of_themes(key: str | pl.Expr) -> Step:
        def part(batch: pl.DataFrame) -> pl.DataFrame:
            said = said_in(batch.with_columns(size=size), "size", "recent", "group").filter(shown)
            return said.select("row", "size", list=pl.struct("theme", "sentiment", key))

        return part

    place = SHUFFLE_KEY.rank("dense").over("list")

    def leading(entries: pl.DataFrame) -> pl.DataFrame:
        return entries.filter(place <= place.sort().head(_MOST_REVIEWS).max())

    kinds = (
        of_reviews("sentiment", CONTRADICTS, "recent"),
        of_reviews("sentiment", pl.col("day").dt.truncate("1mo")),
        of_themes("recent"),
        of_themes(pl.when(pl.col("group").is_in(groups)).then("group")),
    )
    entries = summary.gather(*(Total(kind, leading) for kind in kinds))
    places = pl.concat(own.select("row", "size", place=place) for own in entries)
    order = places.group_by("row").min().sort("place", SHUFFLE_KEY, "row").head(_MOST_REVIEWS)
    return order.filter(pl.Series(_fitting(order["size"]), dtype=pl.Boolean)).select("row")


def _fitting(sizes: Iterable[int]) -> Iterator[bool]:
    room = _MOST_BYTES
    for size in sizes:
        yield (fits := size <= room)
        room -= size * fits
