"""Predictions as files for an annotation tool, least certain first."""

import hashlib
import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

from sentiport.errors import SentiportError
from sentiport.formats.labels import doccano, label_studio
from sentiport.formats.labels.checks import Record
from sentiport.schema import Prediction

TOOLS = ("label-studio", "doccano")
_TASKS, _CONFIGURATION, _RECORDS = "label-studio.json", "label-studio.xml", "doccano.jsonl"

# A row's number, its text, and the prediction for it.
Answers = Iterable[tuple[int, str, Prediction]]

# The tools' databases can hold neither. One character takes their place, so offsets stay true.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def export_files(tool: str, answers: Answers) -> dict[str, Iterable[bytes]]:
    """Each file's name and content. `answers` is read only once the content is."""
    if tool == "doccano":
        return {_RECORDS: (line + b"\n" for line in _sorted(answers, doccano.record_of))}
    if tool == "label-studio":
        tasks = _array(_sorted(answers, label_studio.task_of))
        return {_TASKS: tasks, _CONFIGURATION: [label_studio.CONFIGURATION.encode()]}
    raise SentiportError(f"--export cannot be {tool!r}. Give {' or '.join(TOOLS)}.")


def _sorted(
    answers: Answers, record_of: Callable[[int, str, Prediction, float], Record]
) -> Iterator[bytes]:
    """Each answered text once, as JSON. SQLite sorts on disk what does not fit its small cache."""

    def entry(row: int, text: str, prediction: Prediction) -> tuple[bytes, float, int, bytes]:
        text, confidence = _UNSTORABLE.sub("\ufffd", text), round(_confidence(prediction), 4)
        record = json.dumps(record_of(row, text, prediction, confidence)).encode()
        return hashlib.sha256(text.encode()).digest()[:16], confidence, row, record

    entries = (entry(*answer) for answer in answers if answer[2].status == "ok")
    try:
        with closing(sqlite3.connect("")) as store:
            store.execute("CREATE TABLE answers (digest UNIQUE, confidence, row, record)")
            store.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?, ?, ?)", entries)
            for (record,) in store.execute("SELECT record FROM answers ORDER BY confidence, row"):
                yield record
    except sqlite3.OperationalError as error:
        raise SentiportError(
            f"Cannot sort the export in the temporary folder: {error}. Make room there."
        ) from error


def _confidence(prediction: Prediction) -> float:
    """The review's or, from a model of aspects alone, its least certain mention's."""
    if prediction.confidence is not None:
        return prediction.confidence
    return min((mention.confidence for mention in prediction.mentions), default=1.0)


def _array(items: Iterable[bytes]) -> Iterator[bytes]:
    yield b"["
    for place, item in enumerate(items):
        yield (b",\n" if place else b"\n") + item
    yield b"\n]\n"
