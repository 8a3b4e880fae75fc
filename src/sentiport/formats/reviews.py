"""A user's file of reviews: its table, and the text of each row."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from sentiport.formats import columns
from sentiport.formats.tables import read_table

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reviews:
    table: pl.DataFrame
    text_columns: list[str]
    texts: list[str]


def read_reviews(path: Path, text: str | Sequence[str] = ()) -> Reviews:
    table = read_table(path)
    asked = [text] if isinstance(text, str) else text
    names = [columns.named_column(table, name, path) for name in asked]
    names = names or columns.text_columns(table)
    hint = "" if asked or table.width == 1 else " (--text chooses another)"
    log.info("%s rows, with the text in %s%s.", f"{table.height:,}", columns.listed(names), hint)
    cells = zip(*(table.get_column(name) for name in names), strict=True)
    return Reviews(table, names, ["\n".join(row) for row in cells])
