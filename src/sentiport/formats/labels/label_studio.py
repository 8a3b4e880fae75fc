"""Label Studio's JSON and JSON-MIN. Offsets are string indices."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from sentiport.formats import columns
from sentiport.formats.labels.checks import (
    CONFLICT,
    Record,
    Span,
    check_spans,
    example_of,
    named_sentiment,
    sentiment_among,
)
from sentiport.formats.labels.utf16 import Utf16
from sentiport.schema import Example, Prediction

CONFIGURATION = """\
<View>
  <Labels name="aspect" toName="text">
    <Label value="positive" background="#2f7ed8"/>
    <Label value="neutral" background="#8a9099"/>
    <Label value="negative" background="#e8710a"/>
  </Labels>
  <Text name="text" value="$text"/>
  <Choices name="overall" toName="text" choice="single" showInline="true">
    <Choice value="positive"/>
    <Choice value="neutral"/>
    <Choice value="negative"/>
  </Choices>
</View>
"""


def is_task(record: Record) -> bool:
    keys = "annotations", "completions", "predictions"
    return isinstance(record.get("data"), dict) and not record.keys().isdisjoint(keys)


def task_reader(tasks: Sequence[Record]) -> Callable[[Record], list[Example]]:
    """Predictions are never labels: they would train and score a model on its own answers."""
    annotated = any(task.get("annotations") or task.get("completions") for task in tasks)
    return _read_task if annotated else _refuse


def _refuse(task: Record) -> list[Example]:
    raise ValueError(
        "this task, like the others, has no annotation, and predictions are not labels; "
        "submit the tasks in Label Studio, then export them as JSON"
    )


def _read_task(task: Record) -> list[Example]:
    """An example for each annotation or, if some are marked as the ground truth, for those."""
    annotations = task.get("annotations") or task.get("completions") or []
    kept = [a for a in annotations if not (a.get("was_cancelled") or a.get("skipped"))]
    examples = []
    for annotation in [a for a in kept if a.get("ground_truth")] or kept:
        results = [r for r in annotation["result"] if r.get("type") in ("labels", "choices")]
        text = task["data"][_text_field(task["data"], [r.get("to_name") for r in results])]
        examples.append(_example(text, [result["value"] for result in results]))
    return examples


def is_flat(row: Record) -> bool:
    return "annotation_id" in row or any(
        isinstance(value, dict) and {"start", "labels"} <= value.keys() for value in _values(row)
    )


def read_flat(row: Record) -> list[Example]:
    """A row of JSON-MIN, in which an answer looks like any other field of the task."""
    field = _text_field(row, [])
    values = _values(row | {field: None})
    answers = [v for v in values if isinstance(v, dict) and ("labels" in v or "choices" in v)]
    answers += [{"choices": [v]} for v in values if isinstance(v, str) and named_sentiment(v)]
    return [_example(row[field], answers)]


def _values(row: Record) -> list[Any]:
    return [v for field in row.values() for v in (field if isinstance(field, list) else [field])]


def _text_field(data: Record, tags: Sequence[str]) -> str:
    """The export does not say which field was shown, but its tag usually has the same name."""
    fields = [name for name, value in data.items() if isinstance(value, str)]
    named = [name for name in (*tags, "text") if isinstance(data.get(name), str)][:1]
    likely = named or [name for name in fields if columns.names_a_text([name])] or fields
    if len(likely) != 1:
        raise ValueError('no one field is clearly the text; name it "text"')
    return likely[0]


def _example(text: str, values: Iterable[Record]) -> Example:
    overall: list[list[object]] = []
    # A span's sentiment is its label, or a choice that has the same offsets.
    names: dict[tuple[int, int], list[object]] = defaultdict(list)
    utf16 = Utf16(text)
    for value in values:
        own = [*value.get("labels", ()), *value.get("choices", ())]
        if "start" in value:
            names[_place(text, utf16, value)] += own
        else:
            overall.append(own)
    if len({sentiment_among(own) for own in overall if any(map(named_sentiment, own))}) > 1:
        raise ValueError("several fields give the whole text a sentiment, and they differ")
    spans: list[Span] = [
        (*place, CONFLICT if CONFLICT in map(str.lower, map(str, own)) else sentiment_among(own))
        for place, own in names.items()
    ]
    return example_of(text, spans, sentiment_among([name for own in overall for name in own]))


def _place(text: str, utf16: Utf16, value: Record) -> tuple[int, int]:
    """Exports of 2021 count UTF-16 units, which shows only in the words that they quote."""
    start, end, quoted = value["start"], value["end"], str(value.get("text", "")).strip()
    if type(start) is type(end) is int and quoted and text[start:end].strip() != quoted:
        old = utf16.span(start, end)
        if old and text[slice(*old)].strip() == quoted:
            return old
    check_spans(text, [(start, end)])
    return start, end


def task_of(row: int, text: str, prediction: Prediction, confidence: float) -> Record:
    spans = [
        {"start": m.start, "end": m.end, "text": text[m.start : m.end], "labels": [m.sentiment]}
        for m in prediction.mentions
        if m.aspect
    ]
    answers: list[tuple[str, str, Record]] = [("aspect", "labels", span) for span in spans]
    if prediction.sentiment:
        answers.append(("overall", "choices", {"choices": [prediction.sentiment]}))
    results = [
        {"id": f"r{row}-{n}", "from_name": tag, "to_name": "text", "type": kind, "value": value}
        for n, (tag, kind, value) in enumerate(answers)
    ]
    return {
        "data": {"text": text, "row": row},
        "predictions": [{"model_version": "sentiport", "score": confidence, "result": results}],
    }
