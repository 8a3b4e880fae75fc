"""What the shipped model must get right. None of these sentences is in its training data."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sentiport import SentiportError
from sentiport.runtime.model import MOST_CHARACTERS, STARTER
from sentiport.text import Words, fingerprint

CONTRASTS = [
    ("The {} is superb but the {} is dreadful", "lens", "strap"),
    ("Loved the {}, hated the {}.", "balcony", "mattress"),
    ("the {} was kind although the {} was rude", "midwife", "surgeon"),
    ("Great {}. Shame about the awful {}.", "soundtrack", "controls"),
]
TWICE = [
    ("The front camera is superb but the rear camera is dreadful.", "superb", "dreadful"),
    ("At lunch the soup was delicious, but at dinner the soup was bland.", "delicious", "bland"),
    ("The old strap was comfortable, the new strap is painful.", "comfortable", "painful"),
]
NO_COMPLAINT = [
    "No problems with the pump",
    "I have never had any trouble with the thermostat.",
    "The hose does not leak.",
]
COMPLAINTS = {
    "the fan is not quiet": "fan",
    "The towels weren't clean.": "towels",
    "The pharmacist was not at all helpful": "pharmacist",
}
NO_OPINION = [
    "I bought it on Tuesday",
    "We arrived on Tuesday by train.",
    "My sister ordered the blue one in March.",
]
SHORT = {
    "lovely hostel": "positive",
    "rude dentist": "negative",
    "crashes hourly": "negative",
    "@airline lost my suitcase AGAIN 😡 #neveragain": "negative",
    "👍👍👍👍👍👍": "positive",
}


def verdicts(prediction):
    return {m.aspect: m.sentiment for m in prediction.mentions if m.aspect}


@pytest.mark.parametrize(("pattern", "first", "second"), CONTRASTS)
def test_a_contrast_and_its_mirror(starter, pattern, first, second):
    one, mirror = starter.predict([pattern.format(first, second), pattern.format(second, first)])
    assert verdicts(one) == {first: "positive", second: "negative"}
    assert verdicts(mirror) == {first: "negative", second: "positive"}


@pytest.mark.parametrize(("text", "praise", "complaint"), TWICE)
def test_one_word_twice(starter, text, praise, complaint):
    [prediction] = starter.predict([text])
    first, second = (m for m in prediction.mentions if m.aspect)
    assert first.aspect.split()[-1] == second.aspect.split()[-1]
    assert (first.sentiment, first.opinion) == ("positive", praise)
    assert (second.sentiment, second.opinion) == ("negative", complaint)


@pytest.mark.parametrize("text", NO_COMPLAINT)
def test_a_negated_fault_is_no_complaint(starter, text):
    [prediction] = starter.predict([text])
    assert "negative" not in [prediction.sentiment, *(m.sentiment for m in prediction.mentions)]


@pytest.mark.parametrize("text", COMPLAINTS)
def test_negated_praise_is_a_complaint(starter, text):
    [prediction] = starter.predict([text])
    assert prediction.sentiment == "negative"
    assert verdicts(prediction) == {COMPLAINTS[text]: "negative"}


@pytest.mark.parametrize("text", NO_OPINION)
def test_a_fact_has_no_opinion(starter, text):
    [prediction] = starter.predict([text])
    assert (prediction.sentiment, prediction.mentions) == ("neutral", [])


def test_short_texts(starter):
    assert [p.sentiment for p in starter.predict(SHORT)] == list(SHORT.values())


def test_these_sentences_did_not_train_it():
    lines = (STARTER.parent / "data/written_sentences.jsonl").read_text("utf-8").splitlines()
    trained = {fingerprint(json.loads(line)["text"]) for line in lines}
    ours = [pattern.format(*pair) for pattern, a, b in CONTRASTS for pair in ((a, b), (b, a))]
    ours += [*(text for text, *_ in TWICE), *NO_COMPLAINT, *COMPLAINTS, *NO_OPINION, *SHORT]
    assert [text for text in ours if fingerprint(text) in trained] == []


@pytest.mark.parametrize(
    "opening",
    [
        "We drove up the coast and then we stopped for petrol. " * 273,
        *("and then we went on up the road " * times for times in range(750, 764, 2)),
    ],
    ids=lambda opening: f"{len(opening.split())} words",
)
def test_the_end_of_a_long_review_is_read(starter, opening):
    [prediction] = starter.predict([opening + "the breakfast was dreadful"])
    last = [m for m in prediction.mentions if m.aspect][-1]
    assert (last.start, last.aspect, last.sentiment) == (len(opening) + 4, "breakfast", "negative")


@pytest.mark.parametrize(
    "opening",
    ["", "😍👨‍👩‍👧 ", "Well.\r\n\r\n", "So     “yes”,   ", "[SEP] ", "</s> ", "#### ", "\ud83d "],
)
def test_offsets_index_the_text_as_given(starter, opening):
    text = opening + "The crème brûlée was delicious."
    [prediction] = starter.predict([text])
    [mention] = [m for m in prediction.mentions if m.aspect]
    assert text[mention.start : mention.end] == mention.aspect == "crème brûlée"
    assert text[mention.opinion_start : mention.opinion_end] == mention.opinion == "delicious"


PARTS = ["The staff", " were ", "rude", "great food", "\r\n", "  ", "😀", "’", ".", "é", "[CLS]"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PARTS) | st.text(max_size=3), max_size=30).map("".join))
def test_spans_are_whole_words_of_any_text(starter, text):
    [prediction] = starter.predict([text])
    words = Words.of(text)
    assert prediction.status == ("ok" if words else "empty")
    for m in prediction.mentions:
        assert text[m.start : m.end] == m.aspect
        assert m.start in words.starts
        assert m.end in words.ends or m.end == m.start
        assert m.opinion is None or text[m.opinion_start : m.opinion_end] == m.opinion
        assert 0 < m.confidence < 1


def test_an_answer_does_not_depend_on_its_neighbours(starter, sample):
    texts = sample.read_text("utf-8").splitlines()[:60]
    together = starter.predict(texts)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: starter.predict([text])[0], texts)) == together
    order = random.Random(0).sample(range(60), 25)
    assert starter.predict(texts[i] for i in order) == [together[i] for i in order]


def test_blank_missing_and_oversized_texts_keep_their_places(starter):
    texts = ["Awful.", None, " \n", float("nan"), "x" * (MOST_CHARACTERS + 1), "Awful."]
    predictions = starter.predict(texts)
    assert [p.status for p in predictions] == ["ok", "empty", "empty", "empty", "too_long", "ok"]
    assert [p.sentiment for p in predictions] == ["negative", None, None, None, None, "negative"]
    assert sum(predictions[0].probabilities.values()) == pytest.approx(1)
    assert starter.predict([]) == []


def test_one_string_is_not_read_as_its_letters(starter):
    with pytest.raises(SentiportError, match=r"predict\(\[text\]\)"):
        starter.predict("Great")


def test_size():
    assert sum(path.stat().st_size for path in STARTER.iterdir()) <= 25_000_000
