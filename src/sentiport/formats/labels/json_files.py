"""JSON Lines or a JSON array: our own records, TSA-MD's, or an annotation tool's."""

import json
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from sentiport.formats.labels import doccano, label_studio
from sentiport.formats.labels.checks import TOO_DEEP, Record, at, check_spans, sentiment_of
from sentiport.formats.records import MOST_NESTING
from sentiport.schema import Example, Label

log = logging.getLogger(__name__)

_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")


def read(content: str) -> list[Example] | None:
    """None if the records are of no such format, and so at best the rows of a table."""
    numbered = list(_records(content))
    parse = _parser_of([record for _, record in numbered])
    if parse is None:
        return None
    examples: list[Example] = []
    passed_over = 0
    for number, record in numbered:
        with at(number):
            own = parse(record)
        examples += own
        passed_over += not own
    if passed_over:
        log.info("Passed over %d tasks that were skipped or not annotated.", passed_over)
    # A tool says nothing of spans both where it asked for none and where none was found.
    if parse is not _ours and not any(e.mentions or e.unscored for e in examples):
        return [replace(example, mentions=None) for example in examples]
    return examples


def _records(content: str) -> Iterator[tuple[int, Record]]:
    """Each object, with the line where it starts."""
    decoder = json.JSONDecoder(parse_float=_number)
    number, start, end = 1, 0, 0
    while (gap := _BETWEEN_RECORDS.match(content, end)) and gap.end() < len(content):
        number, start = number + content.count("\n", start, gap.end()), gap.end()
        with at(number):
            record, end = decoder.raw_decode(content, start)
            if not isinstance(record, dict):
                raise ValueError(f"{record!r:.40} is not a JSON object")
            if content.count("[", start, end) + content.count("{", start, end) > MOST_NESTING:
                _check_nesting(record)
        yield number, record
    if content.lstrip().startswith("[") and "]" not in content[end:]:
        with at(number):
            raise ValueError("the file is cut off after this record")


def _number(spelt: str) -> float:
    """Offsets that have been through a data frame come as 12.0."""
    return int(value) if (value := float(spelt)).is_integer() else value


def _check_nesting(record: Record) -> None:
    level: list[Any] = [record]
    for _ in range(MOST_NESTING):
        values = (v for own in level for v in (own.values() if isinstance(own, dict) else own))
        level = [value for value in values if isinstance(value, dict | list)]
    if level:
        raise ValueError(TOO_DEEP)


def _parser_of(records: Sequence[Record]) -> Callable[[Record], list[Example]] | None:
    keys = {key for record in records for key in record}
    if "text" in keys and keys & {"mentions", "targets"}:
        return _ours
    if any(map(label_studio.is_task, records)):
        return label_studio.task_reader(records)
    if any(map(label_studio.is_flat, records)):
        return label_studio.read_flat
    if any(map(doccano.is_record, records)):
        return doccano.read
    return _ours if {"text", "sentiment"} <= keys or "mentions" in keys else None


def _ours(record: Record) -> list[Example]:
    """Our own format, or TSA-MD's, which calls mentions "targets"."""
    mentions = record.get("mentions")
    if "targets" in record:
        mentions = [
            {"start": t["location"]["begin"], "end": t["location"]["end"]} | t
            for t in record["targets"]
        ]
    labels = None if mentions is None else tuple(map(_label, mentions))
    spans = (span for m in labels or () for span in ((m.start, m.end), m.opinion) if span)
    check_spans(record["text"], spans)
    sentiment = record.get("sentiment")
    return [Example(record["text"], None if sentiment is None else sentiment_of(sentiment), labels)]


def _label(mention: Record) -> Label:
    has_opinion = mention.get("opinion_start") is not None
    opinion = (mention["opinion_start"], mention["opinion_end"]) if has_opinion else None
    return Label(mention["start"], mention["end"], sentiment_of(mention["sentiment"]), opinion)
