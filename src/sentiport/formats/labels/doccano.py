"""doccano's JSON Lines, of every version and kind of text project. Offsets are UTF-16 units."""

from typing import Any

from sentiport.formats.labels.checks import Record, Span, check_spans, example_of, sentiment_among
from sentiport.formats.labels.utf16 import Utf16
from sentiport.schema import Example, Prediction

_KEYS = ("label", "labels", "annotations", "entities", "cats")


def is_record(record: Record) -> bool:
    """A record of ours may carry other lists under these names, but none of spans."""
    items = _items(record)
    return any(map(_is_span, items)) or (
        "sentiment" not in record and any(isinstance(item, str) for item in items)
    )


def read(record: Record) -> list[Example]:
    text = record["data" if "text" not in record and "data" in record else "text"]
    check_spans(text, [])
    if not any(isinstance(record.get(key), list) for key in _KEYS):
        raise ValueError('"label" must be a list, as in the other records')
    items, utf16 = _items(record), Utf16(text)
    spans = [_span(item, utf16) for item in items if not isinstance(item, str)]
    sentiment = sentiment_among([item for item in items if isinstance(item, str)])
    return [example_of(text, spans, sentiment)]


def record_of(row: int, text: str, prediction: Prediction, confidence: float) -> Record:
    """For a sequence labelling project, which has no place for the whole review's sentiment."""
    units = Utf16(text).units
    spans = [[units(m.start), units(m.end), m.sentiment] for m in prediction.mentions if m.aspect]
    return {"text": text, "label": spans, "row": row, "confidence": confidence}


def _items(record: Record) -> list[Any]:
    return [item for key in _KEYS if isinstance(record.get(key), list) for item in record[key]]


def _is_span(item: Any) -> bool:
    return isinstance(item, list) or (isinstance(item, dict) and "start_offset" in item)


def _span(item: Any, utf16: Utf16) -> Span:
    if isinstance(item, dict):
        item = [item["start_offset"], item["end_offset"], item["label"]]
    match item:
        case [int(start), int(end), str(name)]:
            if span := utf16.span(start, end):
                return *span, name
            raise ValueError(f"{start} to {end} is not a span of its text, in UTF-16 units")
        case [_, _, int(number)]:
            raise ValueError(f"label {number} has no name; export from doccano with text labels")
    raise ValueError(f'{item!r:.60} is not a span such as [0, 4, "positive"]')
