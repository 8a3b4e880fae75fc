"""Everything that reviews say, each under the term that it is counted by."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import polars as pl
import regex

from sentiport.answers import mentions_in
from sentiport.schema import Mention
from sentiport.text import sentence_around, sentence_cuts
from sentiport.themes.lexicon import Lexicon
from sentiport.themes.requests import find_requests

# Themes that are not topics say so in their names, which lets the user move terms in and out.
GENERAL = "(general)"
PERSON = "person: "
REQUEST = "request: "

_SPACING = regex.compile(r"[\s\p{C}]+")
_LOOSE_ENDS = regex.compile(
    r"^(?:(?:an?|the|and|but|to|is|was|me|us|there) )+(?=.)"
    r"|(?: (?:an?|the|and|but|or|to|my|your|for|of|with|from|at|than))+$"
)

# `kind` is "aspect", "phrase", "echo" or "request".
FINDING = {
    **dict.fromkeys(("row", "start", "end"), pl.Int64),
    **dict.fromkeys(("aspect", "sentiment"), pl.String),
    "confidence": pl.Float64,
    "opinion": pl.String,
    **dict.fromkeys(("opinion_start", "opinion_end"), pl.Int64),
    **dict.fromkeys(("sentence", "term", "kind"), pl.String),
}


@lru_cache(maxsize=20_000)
def term_of(words: str) -> str:
    return str(_SPACING.sub(" ", words).strip().lower().replace("’", "'"))


@lru_cache(maxsize=20_000)
def _trimmed(phrase: str) -> str:
    """Without the loose ends of "fast and" or "to the", which would make each a term of its own."""
    return str(_LOOSE_ENDS.sub("", term_of(phrase)))


def content_of(term: str, lexicon: Lexicon) -> list[str]:
    return lexicon.content(term.removeprefix(REQUEST))


def with_findings(answers: pl.DataFrame, lexicon: Lexicon) -> pl.DataFrame:
    found = []
    for row, text, cell in answers.filter(status="ok").select("row", "text", "mentions").rows():
        if own := list(_found(text, mentions_in(cell), lexicon)):
            cuts = sentence_cuts(text)
            found += [finding(row, text, cuts, *each) for each in own]
    return nested(answers.drop("mentions"), pl.DataFrame(found, FINDING, orient="row"))


def finding(
    row: int, text: str, cuts: Sequence[int], m: Mention, term: str, kind: str
) -> tuple[Any, ...]:
    sentence = text[slice(*sentence_around(text, cuts, m.start, m.end))]
    verdict = (m.sentiment, m.confidence, m.opinion, m.opinion_start, m.opinion_end)
    return row, m.start, m.end, m.aspect, *verdict, sentence, term, kind


def nested(batch: pl.DataFrame, findings: pl.DataFrame) -> pl.DataFrame:
    """Each review with its own as the list `findings`, so that one table holds everything."""
    by_row = findings.group_by("row").agg(findings=pl.struct(pl.exclude("row")))
    return batch.drop("findings", strict=False).join(by_row, "row", "left", maintain_order="left")


def findings_in(batch: pl.DataFrame, *context: str) -> pl.DataFrame:
    """One row a finding, with these columns of its review."""
    own = batch.select("row", *context, "findings").drop_nulls("findings")
    return own.explode("findings").unnest("findings")


def _found(
    text: str, mentions: Sequence[Mention], lexicon: Lexicon
) -> Iterator[tuple[Mention, str, str]]:
    for mention in mentions:
        aspect, opinion = term_of(mention.aspect), _trimmed(mention.opinion or "")
        # In "the app won't open", the news is not in the aspect.
        if not aspect or (not lexicon.content(aspect) and lexicon.content(opinion)):
            yield mention, opinion, "phrase"
        else:
            yield mention, aspect, "aspect"
    for start, end in find_requests(text):
        if lexicon.content(wanted := _trimmed(text[start:end])):
            yield Mention(start, end, text[start:end], "neutral", 1.0), REQUEST + wanted, "request"
