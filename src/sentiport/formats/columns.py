"""Knowing which of a table's columns is what, from their names and a sample of the rows."""

import re
from collections.abc import Iterable, Sequence
from statistics import fmean

import polars as pl

from sentiport.errors import SentiportError

_BODY = {
    *("text", "review", "comment", "content", "body", "feedback", "message", "tweet"),
    *("verbatim", "opinion", "remark", "sentence"),
}
_TITLE = {"title", "headline", "summary", "subject", "heading"}
_PROS_AND_CONS = {"pro", "con", "liked", "disliked", "positive", "negative"}
_NOT_THE_REVIEW = {
    *("id", "url", "link", "name", "author", "user", "reviewer", "email", "address", "location"),
    *("date", "time", "rating", "score", "star", "count", "product", "item", "category"),
}
_REPLY = {
    *("reply", "replie", "replied"),  # `_name_words` makes "replie" of "replies".
    *("owner", "developer", "management", "host", "merchant", "seller"),
}
_RATING = {"rating", "star", "score", "overall", "label", "rate", "grade"}
_DATE = {"date", "time", "timestamp", "at", "created", "posted", "published", "submitted", "day"}
_MEASURES = {"count", "number", "total", "helpful", "version", "spent", "duration", "birth"}
_SAYS_STARS = r"(?i)^.{0,20}(stars?\b|[★⭐])"
_SPELT_DATE = r"^\D{0,12}\d.{0,12}[\s/.-]\d{4}\b|^\d{4}[/-]\d"
_KNOWN = _RATING | _BODY | _TITLE | _PROS_AND_CONS | _NOT_THE_REVIEW | _REPLY


def text_columns(table: pl.DataFrame) -> list[str]:
    """The columns that hold the reviews: a body, with any title, pros and cons."""
    if table.width == 1:
        return table.columns

    sample = table.to_dict()
    prose = {name: _words_per_row(cells) for name, cells in sample.items()}
    words = {name: _name_words(name) for name in table.columns if prose[name]}
    # "review_id" and "reply_text" are not reviews, but "user_review" and "product_review" are.
    likely = [
        name
        for name, parts in words.items()
        if _REPLY.isdisjoint(parts) and (len(parts) > 3 or _NOT_THE_REVIEW.isdisjoint(parts[-1:]))
    ]
    titles = [name for name in likely if _is_review_part(words[name], _TITLE)]
    sides = [name for name in likely if _is_review_part(words[name], _PROS_AND_CONS)]
    others = [name for name in likely if name not in titles + sides]
    # "review" comes before "review_source" and "response_text".
    bodies = [name for name in others if _is_review_part(words[name], _BODY)]
    bodies = bodies or [name for name in others if _BODY.intersection(words[name])]
    if not bodies and len(sides) < 2:
        bodies = [name for name in others if prose[name] >= 1 or not titles]

    bodies.sort(key=prose.__getitem__, reverse=True)
    rivals = [name for name in bodies if prose[name] > prose[bodies[0]] / 2]
    # A "title" that many rows share is the product's, not the review's.
    titles = [
        name for name in titles if _distinct_share(sample[name]) > 0.5 or not (bodies or sides)
    ]
    chosen = titles[:1] + bodies[:1] + sides
    if len(rivals) > 1 or not chosen:
        raise SentiportError(
            "Cannot tell which column holds the reviews. "
            f"Give --text with one or more of: {listed(rivals or table.columns)}."
        )
    return chosen


def rating_columns(table: pl.DataFrame) -> list[str]:
    """Those that may hold the overall rating, the likeliest first."""
    words = {name: _name_words(name) for name in table.columns}
    names = [name for name, parts in words.items() if _MEASURES.isdisjoint(parts)]
    said = [name for name in names if table[name].head(50).str.contains(_SAYS_STARS).all()]
    likely = [name for name in names if _RATING.intersection(words[name])]
    # "rating" comes before "score". Of "food_rating" and "room_rating", neither is the overall one.
    plain = [name for name in likely if _is_review_part(words[name], _RATING)]
    plain.sort(key=lambda name: {"rating", "star"}.isdisjoint(words[name]))
    return [*said, *plain] or likely[: len(likely) == 1]


def date_columns(table: pl.DataFrame) -> list[str]:
    """Those that may say when each review was written, the likeliest first."""
    words = {name: _name_words(name) for name in table.columns}
    names = [name for name, parts in words.items() if (_REPLY | _MEASURES).isdisjoint(parts)]
    # "review_date" comes before "date_of_stay", and that before a column with no such name.
    names.sort(key=lambda n: (not _is_review_part(words[n], _DATE), _DATE.isdisjoint(words[n])))
    # A bare number or a sentence is a date only if its column says so.
    return [
        name
        for name in names
        if _DATE.intersection(words[name]) or table[name].head(30).str.contains(_SPELT_DATE).any()
    ]


def named_column(names: Sequence[str], name: str, source: object) -> str:
    alike = [column for column in names if column.casefold() == name.strip().casefold()]
    if name not in names and len(alike) != 1:
        raise SentiportError(f"{source} has no column {name!r}. It has: {listed(names)}.")
    return name if name in names else alike[0]


def check_named(names: Sequence[str], asked: Iterable[str | None], source: object) -> None:
    """Refuse a mistyped column before any slow work. "none" says that there is no such column."""
    for name in asked:
        if name not in (None, "none"):
            named_column(names, str(name), source)


def is_header(row: Sequence[str], least: int = 2) -> bool:
    """Whether the row has `least` cells, all short, and one of them is a usual column name."""
    names = [_name_words(cell) for cell in row if cell.strip()]
    return (
        len(names) >= least
        and all(0 < len(parts) <= 5 for parts in names)
        and any(_is_review_part(parts, _KNOWN) for parts in names)
    )


def names_a_text(row: Sequence[str]) -> bool:
    return any(_is_review_part(_name_words(cell), _BODY) for cell in row)


def names_columns(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether a table's first row is its header rather than its first review."""
    if is_header(row, least=1):
        return True
    numeric = [
        place
        for place in range(len(row))
        if (cells := [r[place] for r in below if place < len(r) and r[place].strip()])
        and fmean(map(_is_numeric, cells)) > 0.8
    ]
    if numeric:
        return not all(_is_numeric(row[place]) for place in numeric)
    # All text: a survey's header is its questions, and a row of reviews ends like sentences.
    if len(row) == 1:
        return bool(re.fullmatch(r"(?i)(what|how|why|any|please|tell)\b.*[?:]", row[0].strip()))
    return all(
        cell.rstrip().endswith(("?", ":")) or len(cell.split()) <= 3 for cell in row
    ) or not any(
        cell.rstrip().endswith((".", "!")) or cell[:1].islower() or len(cell) > 150 for cell in row
    )


def _is_numeric(cell: str) -> bool:
    return bool(re.fullmatch(r"\s*[-+$€£]?\d[\d\s.,:/TZ+-]*", cell))


def _name_words(name: str) -> list[str]:
    """The words of "reviewText", "review_text" or "Review Texts", in the singular."""
    parts = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name[:500])
    return [
        part.lower() if part.lower() in _KNOWN else part.lower().removesuffix("s") for part in parts
    ]


def _is_review_part(parts: Sequence[str], kinds: set[str]) -> bool:
    return not kinds.isdisjoint(parts) and (
        kinds | _BODY | {"customer", "of", "the", "on"}
    ).issuperset(parts)


def _distinct_share(cells: pl.Series) -> float:
    filled = cells.filter(cells != "")
    return filled.n_unique() / max(1, len(filled))


def _words_per_row(cells: pl.Series) -> float:
    """Words a row, counting each distinct cell once, so that a repeated blurb counts little."""
    words = cells.unique().str.count_matches(r"(?:^|\s)[\p{L}'’-]+[.,!?]*(?:\s|$)|\p{So}")
    return float(words.sum()) / len(cells)


def listed(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names))
