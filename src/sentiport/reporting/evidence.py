"""The reviews that the page carries, so that each number can open onto them."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import polars as pl

from sentiport.reporting.quotes import CONTRADICTS, marks_of
from sentiport.reporting.summary import Summary

_MOST_BYTES = 5_000_000
_MOST_REVIEWS = 20_000


def evidence(summary: Summary, themes: Sequence[str]) -> list[list[Any]]:
    """Every review or, of a large file, a sample spread over the lists that the page can open.

    Each is `[row, text, day, stars, group, sentiment, contradicts, marks]`, and each mark is
    `[start, end, theme's index, sentiment]`.
    """
    reviews = summary.reviews.with_columns(contradicts=CONTRADICTS.fill_null(False))
    findings = summary.findings.filter(pl.col("theme").is_in(themes))
    # The same for every run, unlike a library's shuffle or hash, and unrelated to the file's order.
    luck = (pl.col("row") * 2_654_435_761) % 2**32
    month = pl.col("day").dt.truncate("1mo")
    places = [
        table.select("row", place=luck.rank("dense").over(*keys))
        for table, keys in (
            (reviews, ["sentiment", "contradicts", "recent"]),
            (reviews, ["sentiment", month]),
            (findings, ["theme", "sentiment", "recent"]),
            (findings, ["theme", "sentiment", "group"]),
        )
    ]
    order = pl.concat(places).group_by("row").min().sort("place", luck).head(_MOST_REVIEWS)

    index = {theme: number for number, theme in enumerate(themes)}
    marks = defaultdict(list)
    for finding in findings.join(order, "row", "semi", maintain_order="left").iter_rows(named=True):
        start, end, sentiment = marks_of(finding)[0]
        marks[finding["row"]].append([start, end, index[finding["theme"]], sentiment])

    fields = order.join(reviews, "row", maintain_order="left").select(
        *("row", "text", pl.col("day").cast(pl.String), pl.col("stars").round(1)),
        *("group", "sentiment", "contradicts"),
    )
    carried, room = [], _MOST_BYTES
    for values in fields.iter_rows():
        review = [*values, marks[values[0]]]
        # In a page, JSON spells these four in six bytes each.
        size = len(json.dumps(review)) + 5 * sum(map(values[1].count, "<>&'"))
        if size <= room:
            carried.append(review)
            room -= size
    return sorted(carried, key=lambda review: (review[2] or "", -review[0]), reverse=True)
