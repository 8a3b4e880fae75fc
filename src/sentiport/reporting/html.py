"""Self-contained pages, in which users' text is always text."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import jinja2

# Every page of ours says so, which tells it from a file that must not be overwritten.
GENERATOR = b'<meta name="generator" content="sentiport">'

_PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader("sentiport.reporting"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_PAGES.filters |= {
    "thousands": "{:,}".format,
    "percent": lambda share: f"{share:.0%}" if share >= 0.1 or share == 0 else f"{share:.1%}",
    "day": lambda day: f"{day.day} {day:%b %Y}",
}
_PAGES.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "default": str}


class Piece(NamedTuple):
    text: str
    role: str  # "" for plain text.


def render(template: str, **values: object) -> str:
    return _PAGES.get_template(template).render(values)


def marked(text: str, start: int, end: int, marks: Sequence[tuple[int, int, str]]) -> list[Piece]:
    """`text[start:end]`, cut where its marks begin and end. Of two marks, the first one shows."""
    edges = {start, end, *(edge for mark in marks for edge in mark[:2] if start < edge < end)}
    cuts = sorted(edges)
    return [
        Piece(text[left:right], next((role for a, b, role in marks if a <= left < b), ""))
        for left, right in pairwise(cuts)
    ]
