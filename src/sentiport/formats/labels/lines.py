"""Research formats with one text a line, and "####" between it and its labels."""

import json
import re
from collections.abc import Callable
from functools import partial
from itertools import groupby

from sentiport.formats.labels.checks import (
    JoinedWords,
    at,
    example_of,
    numbered_lines,
    sentiment_of,
)
from sentiport.formats.ratings import sentiment_of_stars
from sentiport.schema import Example, Label

_TUPLES_AS_JSON = str.maketrans("()'", '[]"')


def reader_of(opening: str) -> Callable[[str], list[Example]] | None:
    if re.match(r"[1-5] #### ", opening):
        return partial(_read, _rated)
    if re.search(r"=(O|T-\w+)$", opening):
        return partial(_read, _tagged)
    return partial(_read, _triplets) if re.search(r"####\[[(\]]", opening) else None


def _read(parse: Callable[[str], Example], content: str) -> list[Example]:
    examples = []
    for number, line in numbered_lines(content):
        with at(number):
            if "####" not in line:
                raise ValueError("it has no ####")
            examples.append(parse(line))
    return examples


def _rated(line: str) -> Example:
    """`STARS #### text`."""
    stars, _, text = line.partition("####")
    if not re.fullmatch("[1-5]", stars.strip()):
        raise ValueError(f"{stars.strip()!r:.20} is not 1 to 5 stars")
    return Example(text.strip(), sentiment_of_stars(int(stars)))


def _triplets(line: str) -> Example:
    """DMASTE's `words####[(aspect, opinion, polarity), ...]`, where aspect [-1] has no word."""
    sentence, _, rest = line.rpartition("####[")
    words = JoinedWords(sentence.split())
    try:
        triplets = json.loads("[" + rest.partition("####")[0].translate(_TUPLES_AS_JSON))
    except json.JSONDecodeError as error:
        raise ValueError("its labels must look like [([1, 2], [0], 'POS')]") from error
    labels = []
    for aspect, opinion, polarity in triplets:
        said = words.offsets(opinion[0], opinion[-1])
        start, end = (said[0], said[0]) if aspect == [-1] else words.offsets(aspect[0], aspect[-1])
        labels.append(Label(start, end, sentiment_of(polarity), said))
    return Example(words.text, mentions=tuple(labels))


def _tagged(line: str) -> Example:
    """SAL's `sentence####word=TAG ...`, where a run of T-POS, T-NEG or T-NEU is one aspect."""
    items = [item.rpartition("=") for item in line.partition("####")[2].split()]
    # The published files have a few items with no word, or with no tag.
    tagged = [(word, tag) if sign else (tag, "O") for word, sign, tag in items if word or not sign]
    words = JoinedWords([word for word, _ in tagged])
    spans = []
    for is_aspect, run in groupby(enumerate(tagged), lambda item: item[1][1].startswith("T-")):
        if is_aspect:
            places = [place for place, _ in run]
            spans.append((*words.offsets(places[0], places[-1]), tagged[places[0]][1][2:]))
    return example_of(words.text, spans)
