import pytest

from sentiport import metrics
from sentiport.schema import Example, Label, Mention, Prediction


def found(*spans):
    return Prediction(mentions=[Mention(a, b, "x" * (b - a), s, 0.9) for a, b, s in spans])


def test_span_f1_is_exact_and_micro_averaged():
    examples = [
        Example("", mentions=(Label(0, 4, "positive"), Label(9, 12, "negative"))),
        Example("", mentions=(Label(0, 4, "neutral"),)),
        Example("", mentions=()),
        Example(""),
    ]
    predictions = [
        found((0, 4, "positive"), (9, 12, "positive")),
        found((0, 5, "neutral")),
        found((0, 4, "neutral")),
        found((0, 4, "neutral")),
    ]
    # 3 gold and 4 found, as the last text is unlabelled. 2 spans match, and 1 has its sentiment.
    assert metrics.score(examples, predictions) == pytest.approx(
        {"ad_f1": 100 * 2 * 2 / 7, "ads_f1": 100 * 2 * 1 / 7}
    )


def test_repeats_conflicts_and_opinions_without_an_aspect_do_not_count():
    labels = (Label(0, 4, "positive"), Label(0, 4, "positive", (5, 8)), Label(9, 9, "negative"))
    example = Example("", mentions=labels, unscored=((20, 24),))
    prediction = found((0, 4, "positive"), (12, 12, "positive"), (20, 24, "negative"))
    assert metrics.score([example], [prediction]) == {"ad_f1": 100, "ads_f1": 100}


def test_accuracy_and_macro_f1():
    truth = ["positive", "positive", "positive", "negative"]
    said = ["positive", "positive", "negative", "negative"]
    scores = metrics.score([Example("", s) for s in truth], [Prediction(s) for s in said])
    assert scores == pytest.approx({"accuracy": 75, "macro_f1": (80 + 200 / 3) / 2})


def test_polarity_recall_balances_classes_and_punishes_no_answer():
    leaning = Prediction("neutral", 0.5, {"positive": 0.3, "neutral": 0.5, "negative": 0.2})
    truth = ["positive", "negative", "negative", "neutral"]
    sour = Prediction("negative", 1, {"positive": 0, "neutral": 0, "negative": 1})
    predictions = [leaning, sour, Prediction(), sour]
    assert metrics.polarity_recall([Example("", s) for s in truth], predictions) == 75


def test_calibration_error():
    outcomes = [(0.95, True), (0.95, False), (0.25, True), (0.25, False)]
    assert metrics.calibration_error(outcomes) == pytest.approx((0.45 + 0.25) / 2)
