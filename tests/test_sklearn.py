import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_predict, cross_val_score

from sentiport import SentiportError
from sentiport.sklearn import SentimentClassifier

TESTS = Path(__file__).parent
GOOD, BAD, MIXED = "I love it.", "Awful, it broke in a day.", "It is okay, nothing special."


def test_it_gives_the_answers_of_predict(starter, sample):
    texts = pl.read_csv(sample)["review"].drop_nulls().head(40)
    expected = starter.predict(texts)
    fitted = SentimentClassifier(starter).fit(texts)
    assert fitted.predict(texts.to_frame()).tolist() == [p.sentiment for p in expected]
    probabilities = [[p.probabilities[name] for name in fitted.classes_] for p in expected]
    np.testing.assert_allclose(fitted.predict_proba(texts), probabilities)


@pytest.mark.parametrize(
    "y",
    [
        *([0, 1], [-1, 1], [False, True], [1.0, 5.0], ["0", "1"], ["NEG", "Pos"], ["bad", "good"]),
        *([0, 2, 1], ["-1", "1", "0"], ["Negative", "Positive", "Mixed"]),
    ],
)
def test_it_answers_in_the_labels_of_y(starter, y):
    texts = [BAD, GOOD, MIXED][: len(y)]
    fitted = SentimentClassifier(starter).fit(texts, y)
    assert repr(fitted.predict(texts).tolist()) == repr(y)
    assert fitted.predict([MIXED])[0] in y
    assert fitted.predict_proba([MIXED]).sum() == pytest.approx(1)


@pytest.mark.parametrize(
    "y", [[4, 5], [1, 2, 3, 4, 5], ["pos", "positive"], ["spam", "ham"], ["pos", None], [1, np.nan]]
)
def test_unclear_labels_are_not_guessed(starter, y):
    with pytest.raises(SentiportError, match="label"):
        SentimentClassifier(starter).fit([GOOD] * len(y), y)


def test_stated_labels_survive_a_clone():
    stated = SentimentClassifier(labels={1: "negative", 0: "positive"})
    assert clone(stated).fit([GOOD, BAD], [0, 1]).predict([BAD, GOOD]).tolist() == [1, 0]
    with pytest.raises(NotFittedError):
        stated.predict([GOOD])


def test_a_text_with_no_answer_gets_the_prior_and_a_warning(starter):
    with pytest.warns(UserWarning, match="2 of the texts"):
        fitted = SentimentClassifier(starter).fit([GOOD] * 4, [1, 1, 1, 0])
        assert fitted.predict_proba(["", None]).tolist() == [[0.25, 0.75]] * 2
        assert SentimentClassifier(starter).fit().predict([np.nan, " "])[0] == "neutral"


def test_it_refuses_what_is_not_a_column_of_texts_or_a_judge_of_reviews(starter):
    for texts in (GOOD, [[GOOD, BAD]]):
        with pytest.raises(SentiportError, match="one column"):
            SentimentClassifier(starter).fit().predict(texts)
    with pytest.raises(SentiportError, match="only aspects"):
        SentimentClassifier(TESTS / "fixtures/models/format-1/sal").fit()


def test_a_loaded_model_is_cross_validated_in_other_processes(starter):
    texts, y = [GOOD, BAD] * 2, ["pos", "neg"] * 2
    classifier = SentimentClassifier(starter)
    scores = cross_val_score(classifier, texts, y, cv=2, n_jobs=2, scoring="roc_auc")
    assert scores.tolist() == [1, 1]
    probabilities = cross_val_predict(classifier, texts, y, cv=2, method="predict_proba")
    assert probabilities.argmax(axis=1).tolist() == [1, 0, 1, 0]


def test_the_how_to_runs():
    [code] = re.findall(
        r"```python\n(.*?)```", (TESTS.parent / "docs/sklearn.md").read_text(), re.S
    )
    exec(code, names := {})
    assert (names["scores"].tolist(), names["answers"].tolist()) == ([1, 1], [0])
