import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentiport.text import Words, sentence_around, sentence_cuts, spelling, windows

AWKWARD = ["a", "crème", " ", "  ", "\r\n", ".", "!", "’s", "n't", "👍🏽", "e\u0301", "-", "<br />"]
texts = st.text() | st.lists(st.sampled_from(AWKWARD), max_size=80).map("".join)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The chef's check-in wasn’t OK!", ["The", "chef", "'s", "check-in", "wasn’t", "OK", "!"]),
        ("cre\u0300me brûlée👍🏽❤️", ["cre\u0300me", "brûlée", "👍🏽", "❤️"]),
        ("fish &amp; chips<br />fine", ["fish", "&amp;", "chips", "fine"]),
        ("a <b and c> d", ["a", "<", "b", "and", "c", ">", "d"]),
    ],
)
def test_words(text, expected):
    assert Words.of(text).strings == expected


@pytest.mark.parametrize("text", ["I don't .", "I don 't .", "I do n't .", "I don’t."])
def test_pre_tokenised_text_is_spelt_like_typed_text(text):
    assert [spelling(word) for word in Words.of(text).strings] == ["I", "don't", "."]


@given(texts)
def test_words_are_ordered_slices_of_the_text(text):
    words = Words.of(text)
    edges = [edge for span in zip(words.starts, words.ends, strict=True) for edge in span]
    assert edges == sorted(edges)
    for index, word in enumerate(words.strings):
        assert text[words.starts[index] : words.ends[index]] == word == word.strip()
        assert words.covering(words.starts[index], words.ends[index]) == range(index, index + 1)


@given(texts, st.integers(8, 40), st.booleans(), st.randoms())
def test_windows_own_each_word_once_within_the_limit(text, limit, pack, rng):
    words = Words.of(text)
    sizes = [rng.randint(1, 8) for _ in words.strings]
    parts = list(windows(words, sizes, limit, pack))
    assert [index for part in parts for index in part.owned] == list(range(len(words)))
    for part in parts:
        assert sum(sizes[index] for index in part.seen) <= limit
        assert part.seen[part.answers] == part.owned


def test_windows_end_at_sentences():
    words = Words.of("One two three. Ask Dr. Five! Six seven\neight nine ten.")
    parts = [words.offsets(part.seen) for part in windows(words, [1] * len(words), 7)]
    assert [words.text[start:end] for start, end in parts] == [
        "One two three.",
        "Ask Dr. Five! Six seven",
        "eight nine ten.",
    ]


def test_a_quote_is_its_sentence_and_is_bounded():
    text = "First one.  The lid leaks! Last."
    assert sentence_around(text, sentence_cuts(text), 16, 19) == (12, 26)
    assert sentence_around(text, sentence_cuts(text), 0, 0) == (0, 10)
    endless = "word " * 5000
    start, end = sentence_around(endless, sentence_cuts(endless), 10_000, 10_004)
    assert start < 10_000 < end < start + 1100
