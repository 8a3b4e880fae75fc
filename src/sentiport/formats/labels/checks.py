"""What every label reader needs: sentiments by name, sound spans, and the place of a bad label."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from typing import Any

from sentiport.errors import first_line
from sentiport.formats.records import MOST_NESTING
from sentiport.schema import SENTIMENTS, Example, Label, Sentiment

TOO_DEEP = f"it is nested over {MOST_NESTING} deep"

Record = dict[str, Any]  # A JSON object.
# Start, end, and a sentiment as the file spells it.
Span = tuple[int, int, object]
CONFLICT = "conflict"

_SENTIMENTS: dict[str, Sentiment] = {name: s for s in SENTIMENTS for name in (s, s[:3])}
_SENTIMENTS["mixed"] = "neutral"


class BadLabelError(Exception):
    """A place in a file, and what is wrong there."""


@contextmanager
def at(number: int, unit: str = "line") -> Iterator[None]:
    """Whatever goes wrong within is the fault of this part of the file."""
    try:
        yield
    except RecursionError as error:
        raise BadLabelError(f"{unit} {number}: {TOO_DEEP}") from error
    except KeyError as error:
        raise BadLabelError(f"{unit} {number}: {error} is missing") from error
    except ValueError as error:
        raise BadLabelError(f"{unit} {number}: {first_line(error)}") from error
    except (IndexError, TypeError, AttributeError) as error:
        cause = f"a value is of the wrong kind ({first_line(error)})"
        raise BadLabelError(f"{unit} {number}: {cause}") from error


def numbered_lines(content: str) -> list[tuple[int, str]]:
    """Those that are not blank. `splitlines` would also cut at characters that texts hold."""
    return [(n, line) for n, line in enumerate(content.split("\n"), start=1) if line.strip()]


def named_sentiment(name: object) -> Sentiment | None:
    """The sentiment in a name such as "Positive", "NEG" or "aspect-neutral"."""
    return _SENTIMENTS.get(re.sub(r"^(asp|aspect|target)[-_ ]", "", str(name).strip().lower()))


def sentiment_of(name: object) -> Sentiment:
    if sentiment := named_sentiment(name):
        return sentiment
    raise ValueError(f"{name!r:.60} is not a sentiment; use positive, neutral or negative")


def sentiment_among(names: Sequence[object]) -> Sentiment | None:
    """Other names, such as topics, may stand beside it. Several sentiments are a mixed one."""
    found = set(filter(None, map(named_sentiment, names)))
    if not found:
        return sentiment_of(names[0]) if names else None
    return found.pop() if len(found) == 1 else "neutral"


def check_spans(text: str, spans: Iterable[tuple[int, int]]) -> None:
    if not isinstance(text, str):
        raise ValueError("the text must be a string")
    for start, end in spans:
        if {type(start), type(end)} != {int}:
            raise ValueError(f"offsets must be whole numbers, not {start!r:.20} and {end!r:.20}")
        if not 0 <= start <= end <= len(text):
            raise ValueError(f"{start} to {end} is not a span of its {len(text)} characters")


def example_of(text: str, spans: Sequence[Span], sentiment: Sentiment | None = None) -> Example:
    """A text with its aspects in order, each once, and without a space selected beside it."""
    check_spans(text, (span[:2] for span in spans))
    labels, unscored = {}, {}
    for start, end, name in sorted(spans, key=lambda span: span[:2]):
        aspect = text[start:end].lstrip()
        if not aspect:
            raise ValueError(f"{start} to {end} holds no word")
        place = end - len(aspect), end - len(aspect) + len(aspect.rstrip())
        if str(name).lower() == CONFLICT:
            unscored[place] = True
        else:
            labels[Label(*place, sentiment_of(name))] = True
    return Example(text, sentiment, tuple(labels), unscored=tuple(unscored))


class JoinedWords:
    """A text that a file gives as words, whose own spacing is lost."""

    def __init__(self, words: Sequence[str]) -> None:
        self.text = " ".join(words)
        self._starts = list(accumulate((len(word) + 1 for word in words), initial=0))

    def offsets(self, first: int, last: int) -> tuple[int, int]:
        count = len(self._starts) - 1
        if not 0 <= first <= last < count:
            raise ValueError(f"{first} to {last} is not a span of its {count} words")
        return self._starts[first], self._starts[last + 1] - 1
