"""Spans of words as one tag a word, and back."""

from collections.abc import Iterable, Sequence

OUTSIDE, BEGIN, INSIDE, END, SINGLE = range(5)


def bio_tags(spans: Iterable[range], length: int) -> list[int]:
    tags = [OUTSIDE] * length
    for span in spans:
        tags[span.start : span.stop] = [BEGIN] + [INSIDE] * (len(span) - 1)
    return tags


def bio_spans(tags: Sequence[int]) -> list[range]:
    """A run of INSIDE with no BEGIN before it is a span too."""
    spans: list[range] = []
    for index, tag in enumerate(tags):
        if tag == INSIDE and spans and spans[-1].stop == index:
            spans[-1] = range(spans[-1].start, index + 1)
        elif tag != OUTSIDE:
            spans.append(range(index, index + 1))
    return spans


def bioes_tags(spans: Iterable[tuple[range, int]], length: int) -> list[int]:
    """Tags for spans of several classes: class c has the tags 4c + 1 to 4c + 4."""
    tags = [OUTSIDE] * length
    for span, kind in spans:
        places = [SINGLE] if len(span) == 1 else [BEGIN, *[INSIDE] * (len(span) - 2), END]
        tags[span.start : span.stop] = [4 * kind + place for place in places]
    return tags


def bioes_spans(tags: Sequence[int]) -> list[tuple[range, int]]:
    """Only SINGLE, or BEGIN ... END all of one class, is a span. Fragments are dropped."""
    spans: list[tuple[range, int]] = []
    start, open_kind = 0, None
    for index, tag in enumerate(tags):
        kind, place = (tag - 1) // 4, (tag - 1) % 4 + 1
        if tag != OUTSIDE and place in (BEGIN, SINGLE):
            start, open_kind = index, kind
        if kind == open_kind and place in (END, SINGLE):
            spans.append((range(start, index + 1), kind))
        if kind != open_kind or place in (END, SINGLE):
            open_kind = None
    return spans
