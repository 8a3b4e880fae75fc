"""Everything that reviews say, each under the term that it is counted by."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import regex

from sentiport.schema import Mention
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


@dataclass(frozen=True, slots=True)
class Finding:
    row: int
    mention: Mention
    term: str
    kind: Literal["aspect", "phrase", "echo", "request"]


def term_of(words: str) -> str:
    return str(_SPACING.sub(" ", words).strip().lower().replace("’", "'"))


def _trimmed(phrase: str) -> str:
    """Without the loose ends of "fast and" or "to the", which would make each a term of its own."""
    return str(_LOOSE_ENDS.sub("", term_of(phrase)))


def content_of(term: str, lexicon: Lexicon) -> list[str]:
    return lexicon.content(term.removeprefix(REQUEST))


def findings_of(
    texts: Sequence[str], mentions: Iterable[Sequence[Mention]], lexicon: Lexicon
) -> Iterator[Finding]:
    for row, (text, own) in enumerate(zip(texts, mentions, strict=True), start=1):
        for mention in own:
            aspect, opinion = term_of(mention.aspect), _trimmed(mention.opinion or "")
            # In "the app won't open", the news is not in the aspect.
            if not aspect or (not lexicon.content(aspect) and lexicon.content(opinion)):
                yield Finding(row, mention, opinion, "phrase")
            else:
                yield Finding(row, mention, aspect, "aspect")
        for start, end in find_requests(text):
            if lexicon.content(wanted := _trimmed(text[start:end])):
                asked = Mention(start, end, text[start:end], "neutral", 1.0)
                yield Finding(row, asked, REQUEST + wanted, "request")
