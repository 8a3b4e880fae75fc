"""Label Studio's and doccano's files, shaped as their documentation and source give them."""

import json
import tracemalloc
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentiport import Mention, Prediction, SentiportError
from sentiport.formats.labels import json_files, read_labels
from sentiport.formats.labels.export import TOOLS, export_files
from sentiport.schema import SENTIMENTS, Example, Label

TEXT = "😍 lens,\r\n😡 strap"
LABELS = (Label(2, 6, "positive"), Label(11, 16, "negative"))
IN_UTF16 = [[3, 7, "Positive"], [13, 18, "NEG"]]
OBJECTS = [{"id": 1, "start_offset": a, "end_offset": z, "label": n} for a, z, n in IN_UTF16]


@pytest.fixture
def read(write_labels):
    return lambda *records: read_labels(write_labels(records))


def result(kind, *names, **value):
    return {"type": kind, "to_name": "text", "value": value | {kind: list(names)}}


def task(*results, **annotation):
    return {"data": {"text": TEXT}, "annotations": [annotation | {"result": list(results)}]}


LENS = result("labels", "positive", start=2, end=6)


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "labels": IN_UTF16, "meta": {}},
        {"text": TEXT, "annotations": OBJECTS},
        {"data": TEXT, "label": IN_UTF16},
        {"text": TEXT, "label": IN_UTF16[::-1], "Comments": ["positive?"]},
        {"text": TEXT, "entities": OBJECTS, "relations": []},
        {"text": TEXT, "label": [[2, 7, "positive"], [12, 18, "negative"]]},
        task(LENS, result("labels", "Negative", start=11, end=16, text="strap")),
        task(LENS, result("labels", "negative", start=13, end=18, text="strap")),
        task(
            LENS,
            result("labels", "Build", start=11, end=16),
            result("choices", "negative", start=11, end=16),
            {"type": "relation", "from_id": "a", "to_id": "b"},
        ),
        {
            "data": {"url": "https://shop.example/a/long/address", "review": TEXT},
            "completions": [{"result": [LENS, result("labels", "neg", start=10, end=16)]}],
        },
        {"id": 1, "text": TEXT, "x": [LENS["value"], {"start": 11, "end": 16, "labels": ["neg"]}]},
    ],
)
def test_spans_after_emoji_in_each_shape(read, record):
    assert read(record) == read([record]) == [Example(TEXT, None, LABELS)]


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "label": ["mixed"]},
        {"text": TEXT, "label": ["delivery", "positive", "negative"]},
        task(result("choices", "Neutral"), result("choices", "Delivery")),
        {"annotation_id": 1, "annotator": "a@b.example", "text": TEXT, "overall": "neutral"},
        {"annotation_id": 1, "text": TEXT, "overall": {"choices": ["positive", "negative"]}},
        {"text": TEXT, "sentiment": "neutral", "labels": ["sale"], "entities": [{"url": ""}]},
    ],
)
def test_a_project_of_whole_reviews_says_nothing_of_aspects(read, record):
    assert read(record) == [Example(TEXT, "neutral", None)]


def test_doccanos_intent_project_has_both(read):
    assert read(
        {"text": TEXT, "entities": IN_UTF16, "cats": ["neutral"]},
        {"text": "Hm", "entities": [], "cats": []},
    ) == [Example(TEXT, "neutral", LABELS), Example("Hm", None, ())]


def test_only_what_people_submitted_counts(read, caplog):
    caplog.set_level("INFO")
    guess = {"data": {"text": TEXT}, "annotations": [], "predictions": [{"result": [LENS]}]}
    settled = task(LENS, ground_truth=True)
    settled["annotations"].append({"result": []})
    tasks = [guess, task(LENS, was_cancelled=True), task(LENS, skipped=True), settled, task()]
    assert [example.mentions for example in read(tasks)] == [LABELS[:1], ()]
    assert "Passed over 3 tasks" in caplog.text
    with pytest.raises(SentiportError, match="predictions are not labels"):
        read([guess])


@pytest.mark.parametrize(
    ("good", "bad", "cause"),
    [
        *(
            ({"text": TEXT, "label": IN_UTF16}, {"text": TEXT, "label": label}, cause)
            for label, cause in [
                ([[1, 7, "positive"]], "1 to 7 is not a span"),
                ([[3, 19, "positive"]], "3 to 19 is not a span"),
                ([[2, 3, "positive"]], "holds no word"),
                ([[3, 7, "PRODUCT"]], "'PRODUCT' is not a sentiment"),
                ([{"start_offset": 3, "end_offset": 7, "label": 4}], "with text labels"),
                ("positive", "must be a list"),
            ]
        ),
        (task(LENS), task(result("labels", "Date", start=2, end=6)), "'Date' is not a sentiment"),
        (task(LENS), task(result("labels", "neutral", start=2, end=99)), "2 to 99"),
        (task(LENS), task(LENS, result("choices", "Superb")), "'Superb' is not a sentiment"),
        (task(LENS), task(result("choices", "pos"), result("choices", "neg")), "they differ"),
        (task(LENS), task(LENS) | {"data": {"a": TEXT, "b": TEXT}}, 'name it "text"'),
    ],
)
def test_a_bad_label_names_its_line(read, good, bad, cause):
    with pytest.raises(SentiportError, match=f"labels.jsonl, line 2: .*{cause}"):
        read(good, bad)


def exported(tool, answers):
    [chunks, *_] = export_files(tool, answers).values()
    content = b"".join(chunks)
    return json.loads(content) if tool != "doccano" else list(map(json.loads, content.splitlines()))


def submitted(record):
    """As the tool exports it, once someone has agreed with it."""
    return record | {"annotations": record["predictions"]} if "predictions" in record else record


PIECES = st.sampled_from(["a", "é", "😀", "👨‍👩‍👧", "𝐛", '"', "好", "a\r\n\u2028b"])
PARTS = st.lists(st.tuples(PIECES, st.sampled_from([None, *SENTIMENTS])), max_size=12)


@pytest.mark.parametrize("tool", TOOLS)
@given(parts=PARTS)
def test_every_span_comes_back_in_place(tool, parts):
    text, mentions = " ", [Mention(0, 0, "", "negative", 0.5)]
    for piece, sentiment in [*parts, ("lens", "neutral")]:
        if sentiment:
            mentions.append(Mention(len(text), len(text + piece), piece, sentiment, 0.5))
        text += piece
    [record] = exported(tool, [(1, text, Prediction("positive", 0.9, {}, mentions))])
    labels = tuple(Label(m.start, m.end, m.sentiment) for m in mentions[1:])
    sentiment = None if tool == "doccano" else "positive"
    assert json_files.read(json.dumps(submitted(record))) == [Example(text, sentiment, labels)]


def test_each_tool_gets_offsets_as_it_counts_them(starter):
    text = "😍😍\0\ud83d Superb lens."
    answers = [(7, text, *starter.predict([text]))]
    [record], [studio] = exported("doccano", answers), exported("label-studio", answers)
    assert record["text"] == studio["data"]["text"] == "😍😍\ufffd\ufffd Superb lens."
    assert record["label"] == [[14, 18, "positive"]]
    span, overall = studio["predictions"][0]["result"]
    assert span["value"] == {"start": 12, "end": 16, "text": "lens", "labels": ["positive"]}
    assert span["id"] != overall["id"]
    [configuration] = export_files("label-studio", ())["label-studio.xml"]
    tags = {tag.get("name"): tag.tag.lower() for tag in ElementTree.fromstring(configuration)}
    for own in span, overall:
        assert (tags[own["from_name"]], tags[own["to_name"]]) == (own["type"], "text")


def test_the_least_certain_come_first_and_each_text_once():
    aspects = [Mention(0, 1, "c", "neutral", 0.9), Mention(0, 1, "c", "neutral", 0.7)]
    answers = [
        (1, "a", Prediction("positive", 0.8)),
        (2, "b", Prediction("negative", 0.6)),
        (3, "a", Prediction("positive", 0.8)),
        (4, "", Prediction(status="empty")),
        (5, "c", Prediction(mentions=aspects)),
    ]
    assert [record["row"] for record in exported("doccano", answers)] == [2, 5, 1]
    assert exported("label-studio", answers[3:4]) == []


def test_the_export_holds_few_texts_at_once():
    answers = ((n, f"{n} " * 5000, Prediction("neutral", n % 7 / 7)) for n in range(1000, 1200))
    tracemalloc.start()
    size = sum(map(len, export_files("label-studio", answers)["label-studio.json"]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < size / 10


def test_an_unknown_tool_is_refused():
    with pytest.raises(SentiportError, match="label-studio or doccano"):
        export_files("prodigy", ())
