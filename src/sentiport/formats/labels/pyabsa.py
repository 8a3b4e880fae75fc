"""PyABSA's two formats, which repeat a sentence for each of its aspects."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from sentiport.formats.labels import conll
from sentiport.formats.labels.checks import (
    CONFLICT,
    Span,
    at,
    example_of,
    named_sentiment,
    numbered_lines,
    sentiment_of,
)
from sentiport.schema import Example

_PADDING = ("-100", "-999")
# Early files count from 0, and the .seg files that PyABSA took over count from -1.
_SCALES = {
    "-1": {"-1": "negative", "0": "neutral", "1": "positive"},
    "2": {"0": "negative", "1": "neutral", "2": "positive"},
}


class _Repeat(NamedTuple):
    text: str
    aspects: list[tuple[int, int, str, int]]  # Start, end, polarity, and the polarity's line.


def read_apc(content: str) -> list[Example]:
    """Three lines an aspect: the sentence with $T$ in its place, the aspect, and its polarity."""
    lines = [(number, line.strip()) for number, line in numbered_lines(content)]
    repeats = []
    for first in range(0, len(lines), 3):
        with at(lines[first][0]):
            if "$T$" not in lines[first][1] or first + 3 > len(lines):
                raise ValueError("a sentence with $T$, its aspect and its polarity must start here")
            (_, sentence), (_, aspect), (number, polarity) = lines[first : first + 3]
            parts = sentence.split("$T$")
            if len(parts) * len(aspect) > 100 * (len(sentence) + len(aspect)):
                raise ValueError("it repeats a long aspect over 100 times")
        ends = accumulate(len(part) + len(aspect) for part in parts[:-1])
        aspects = [(end - len(aspect), end, polarity, number) for end in ends]
        repeats.append(_Repeat(aspect.join(parts), aspects))
    return _merged(repeats)


def is_atepc_row(line: str) -> bool:
    columns = conll.columns_of(line)
    return (
        len(columns) == 3
        and bool(re.fullmatch("O|[BI]-ASP", columns[1]))
        and bool(re.fullmatch(r"-?\d+", columns[2]) or named_sentiment(columns[2]))
    )


def read_atepc(content: str) -> list[Example]:
    """CoNLL with the tags B-ASP and I-ASP, and a polarity after them."""
    repeats = []
    for rows in conll.sentences(content):
        words, runs = conll.tagged_runs(rows, -2)
        aspects = [(*words.offsets(a, z), rows[a][1][-1], rows[a][0]) for a, z in runs]
        repeats.append(_Repeat(words.text, aspects))
    return _merged(repeats)


def _merged(repeats: Sequence[_Repeat]) -> list[Example]:
    """Each sentence once, with all its aspects. Its repeats may differ in spacing."""
    polarities = {aspect[2] for repeat in repeats for aspect in repeat.aspects}
    scales = [scale for telling, scale in _SCALES.items() if telling in polarities]
    by_sentence = defaultdict(list)
    for repeat in repeats:
        by_sentence["".join(repeat.text.split())].append(repeat)

    examples = []
    for own in by_sentence.values():
        text = own[0].text
        visible = [index for index, character in enumerate(text) if not character.isspace()]
        spans: list[Span] = []
        tagged = set()
        for repeat in own:
            before = [0, *accumulate(not character.isspace() for character in repeat.text)]
            for start, end, polarity, number in repeat.aspects:
                with at(number):
                    if before[start] == before[end]:
                        raise ValueError("the aspect is blank")
                    place = visible[before[start]], visible[before[end] - 1] + 1
                    tagged.add(place)
                    if polarity not in _PADDING:
                        spans.append((*place, _named(polarity, scales)))
        # An aspect that no repeat gives a polarity is neither taught nor scored.
        spans += [(*place, CONFLICT) for place in tagged - {span[:2] for span in spans}]
        examples.append(example_of(text, spans))
    return examples


def _named(polarity: str, scales: Sequence[dict[str, str]]) -> str:
    if polarity.lower() == CONFLICT:
        return CONFLICT
    if len(scales) == 1:
        return sentiment_of(scales[0].get(polarity, polarity))
    if polarity in ("-1", "0", "1", "2"):
        raise ValueError(
            "the polarities could run from -1 to 1 or from 0 to 2; "
            "write Negative, Neutral and Positive instead"
        )
    return sentiment_of(polarity)
