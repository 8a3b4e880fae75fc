"""Aspects as terms, and terms grouped into the themes that the report ranks."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

import polars as pl
import regex

from sentiport.formats import columns, spreadsheet
from sentiport.formats.tables import read_table


def term_of(aspect: str) -> str:
    return str(regex.sub(r"[\s\p{C}]+", " ", aspect).lower().replace("’", "'"))


def group(terms: Iterable[str], edits: Mapping[str, str]) -> pl.DataFrame:
    """The table `term, theme, mentions`. Singular and plural share the commoner one's name."""
    counts = Counter(terms)
    ranked = sorted(counts.keys() | edits.keys(), key=lambda term: (-counts[term], term))
    names: dict[str, str] = {}
    rows = []
    for term in ranked:
        name = names.setdefault(_stem(term), edits.get(term, term))
        theme = edits.get(term, name)
        # An edit outlives the mentions that it was made for.
        if counts[term] or _stem(theme) != _stem(term):
            rows.append((term, theme, counts[term]))
    schema = {"term": pl.String, "theme": pl.String, "mentions": pl.Int64}
    return pl.DataFrame(rows, schema=schema, orient="row")


def read_edits(path: Path) -> dict[str, str]:
    """Each term's theme in a `themes.csv` that the user may have edited."""
    table = read_table(path, may_be_empty=True)
    terms, themes = (
        spreadsheet.without_guard(table[columns.named_column(table, name, path)]).str.strip_chars()
        for name in ("term", "theme")
    )
    return {term_of(term): theme for term, theme in zip(terms, themes, strict=True) if term}


def _stem(term: str) -> str:
    """A key that singular and plural share: battery, batteries; dish, dishes; price, prices."""
    return str(regex.sub(r"(?<=\p{L}{2})(?:ies|ie|y|(?<=[sxz]|[cs]h)es?|(?<!s)s)$", "", term))
