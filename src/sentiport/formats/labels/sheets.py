"""Whole-review labels in a table, or in a filled audit."""

import logging
from pathlib import Path

import polars as pl

from sentiport.errors import SentiportError
from sentiport.formats import audit_book
from sentiport.formats.labels.checks import at, named_sentiment, sentiment_of
from sentiport.formats.ratings import sentiment_of_stars
from sentiport.formats.reviews import read_reviews
from sentiport.formats.spreadsheet import NO_VALUE
from sentiport.schema import Example

log = logging.getLogger(__name__)


def read_table(path: Path) -> list[Example]:
    """Reviews with a column of sentiments, or else of ratings. A blank or N/A cell is no label."""
    reviews = read_reviews(path)
    if (column := _sentiment_column(reviews.table)) is not None:
        log.info("The sentiment is in %r.", column.name)
        examples = []
        cells = zip(reviews.texts, column, strict=True)
        for row, (text, cell) in enumerate(cells, start=1):
            with at(row, "row"):
                examples.append(Example(text, sentiment_of(cell) if cell else None))
        return examples
    if (found := reviews.stars()) is None:
        return []
    return list(map(Example, reviews.texts, (s and sentiment_of_stars(s) for s in found)))


def _sentiment_column(table: pl.DataFrame) -> pl.Series | None:
    """The first in which most of the filled cells name a sentiment."""
    for column in table:
        cells = column.str.replace(NO_VALUE, "").str.strip_chars()
        filled = cells.filter(cells != "")
        names = [cell for cell in filled.unique() if named_sentiment(cell)]
        if filled.is_in(names).sum() > len(filled) / 2:
            return cells
    return None


def read_audit(path: Path) -> list[Example]:
    book = audit_book.AuditBook.open(path)
    checked = [entry for entry in book.entries() if audit_book.SENTIMENT in entry.answers]
    if not checked:
        raise SentiportError(f"{path} has no checked row yet. Fill it in, and save it.")
    strata = book.design.strata_of(entry.row for entry in checked)
    weights = {name: book.design.strata.count(name) / strata.count(name) for name in set(strata)}
    return [
        Example(
            e.text, sentiment_of(e.answers[audit_book.SENTIMENT]), audited=True, weight=weights[s]
        )
        for e, s in zip(checked, strata, strict=True)
    ]
