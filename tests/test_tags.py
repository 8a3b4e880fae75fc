import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentiport.tags import (
    BEGIN,
    END,
    INSIDE,
    OUTSIDE,
    SINGLE,
    bio_spans,
    bio_tags,
    bioes_spans,
    bioes_tags,
)


@st.composite
def spans_and_length(draw):
    spans, place = [], 0
    steps = st.tuples(st.integers(0, 2), st.integers(1, 4), st.integers(0, 2))
    for gap, size, kind in draw(st.lists(steps, max_size=8)):
        spans.append((range(place + gap, place + gap + size), kind))
        place += gap + size
    return spans, place + draw(st.integers(0, 2))


@given(spans_and_length())
def test_spans_survive_tagging(case):
    spans, length = case
    plain = [span for span, _ in spans]
    assert len(bioes_tags(spans, length)) == len(bio_tags(plain, length)) == length
    assert bioes_spans(bioes_tags(spans, length)) == spans
    assert bio_spans(bio_tags(plain, length)) == plain


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ([BEGIN, INSIDE], []),
        ([INSIDE, END], []),
        ([BEGIN, OUTSIDE, END], []),
        ([BEGIN, 4 + END], []),
        ([BEGIN, 4 + INSIDE, END], []),
        ([BEGIN, BEGIN, END, END], [(range(1, 3), 0)]),
        ([BEGIN, 8 + SINGLE, END], [(range(1, 2), 2)]),
    ],
)
def test_fragments_and_disagreeing_spans_are_dropped(tags, expected):
    assert bioes_spans(tags) == expected
