"""CoNLL: a word a line, with a tag such as B-POS last, and a blank line after each sentence."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from sentiport.formats.labels.checks import (
    CONFLICT,
    JoinedWords,
    at,
    example_of,
    named_sentiment,
    sentiment_of,
)
from sentiport.schema import Example

# BIO and IOB1, BIOES, BILOU, and the T of aspect benchmarks, which reads like IOB1's I.
TAG = re.compile(r"O|[BIESLUT]-\S+")

# A line's number and columns.
Row = tuple[int, list[str]]


def is_row(line: str) -> bool:
    columns = columns_of(line)
    tag = columns[-1] if len(columns) > 1 else ""
    # A table's title or header may end in a word such as "T-shirt" or "E-mail".
    return bool(TAG.fullmatch(tag)) and (tag[0] in "OBI" or bool(named_sentiment(tag[2:])))


def columns_of(line: str) -> list[str]:
    """Between tabs, a word may hold a space."""
    line = line.strip(" \t")
    return [cell for part in line.split("\t" if "\t" in line else " ") if (cell := part.strip(" "))]


def read(content: str) -> list[Example]:
    examples = []
    for rows in sentences(content):
        words, runs = tagged_runs(rows, -1)
        spans = []
        for first, last in runs:
            number, columns = rows[first]
            kind = columns[-1][2:]
            with at(number):
                name = kind if kind.lower() == CONFLICT else sentiment_of(kind)
                spans.append((*words.offsets(first, last), name))
        with at(rows[0][0]):
            examples.append(example_of(words.text, spans))
    return examples


def sentences(content: str) -> Iterator[list[Row]]:
    rows = enumerate(map(columns_of, content.split("\n")), start=1)
    for is_word, group in groupby(rows, lambda row: row[1][:1] not in ([], ["-DOCSTART-"])):
        if is_word and (sentence := [row for row in group if not _is_comment(row[1])]):
            yield sentence


def _is_comment(columns: list[str]) -> bool:
    """Such as "# id = 4", but not the word "#" with its tag."""
    tagged = any(map(TAG.fullmatch, columns[1:])) and "=" not in columns
    return columns[0].partition(" ")[0] == "#" and not tagged


def tagged_runs(rows: Sequence[Row], column: int) -> tuple[JoinedWords, list[tuple[int, int]]]:
    """A sentence's words, and the first and last word of each span that `column` marks."""
    runs: list[tuple[int, int]] = []
    open_kind = None
    for index, (number, columns) in enumerate(rows):
        if len(columns) <= abs(column) or not TAG.fullmatch(columns[column]):
            with at(number):
                raise ValueError(f"{' '.join(columns)!r:.60} is not a word and its tag")
        place, _, kind = columns[column].partition("-")
        if place in "IELT" and kind == open_kind:
            runs[-1] = runs[-1][0], index
        elif place != "O":
            runs.append((index, index))
        open_kind = kind if place in "BIT" else None
    return JoinedWords([columns[0] for _, columns in rows]), runs
