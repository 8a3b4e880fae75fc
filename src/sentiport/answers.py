"""What a model said of each review, as a table; and asking it only once for each text."""

import json
import logging
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import fields
from operator import attrgetter
from pathlib import Path
from typing import Any

import polars as pl

from sentiport.batches import text_key
from sentiport.errors import SentiportError
from sentiport.runtime.model import MOST_CHARACTERS, Model
from sentiport.schema import SENTIMENTS, Mention, Prediction
from sentiport.version import __version__

log = logging.getLogger(__name__)

VERDICT = {
    "sentiment": pl.String,
    "confidence": pl.Float64,
    **{f"p_{name}": pl.Float64 for name in SENTIMENTS},
    "status": pl.String,
}
ANSWER = VERDICT | {"mentions": pl.String}  # As JSON: a list of each mention's fields.
MENTION_FIELDS = [field.name for field in fields(Mention)]
_VALUES = attrgetter(*MENTION_FIELDS)
_STEP_SECONDS = 1.0  # Of predicting, which is the most that a crash can lose.
_FIRST_STEP = 4000  # Characters.
# Enough of a text to show that it is too long. As a Python string, all of it may not fit in memory.
_ASKED = pl.col("text").str.head(MOST_CHARACTERS + 1)


def verdict_of(prediction: Prediction) -> tuple[Any, ...]:
    probabilities = map(prediction.probabilities.get, SENTIMENTS)
    return prediction.sentiment, prediction.confidence, *probabilities, prediction.status


def answer_table(texts: Sequence[str], predictions: Iterable[Prediction]) -> pl.DataFrame:
    answers = pl.DataFrame(list(map(_answer, predictions)), ANSWER, orient="row")
    return pl.DataFrame({"text": texts}).with_row_index("row", 1).cast({"row": int}).hstack(answers)


def mentions_in(cell: str) -> list[Mention]:
    return [Mention(*values) for values in json.loads(cell)]


def predictions_in(batch: pl.DataFrame) -> Iterator[tuple[int, str, Prediction]]:
    """With each one's row and text."""
    for row, text, *values in batch.select("row", _ASKED, *ANSWER).iter_rows():
        sentiment, confidence, *chances, status, mentions = values
        known = dict(zip(SENTIMENTS, chances, strict=True)) if sentiment else {}
        yield row, text, Prediction(sentiment, confidence, known, mentions_in(mentions), status)


def maker_of(model: Model) -> str:
    """The model and sentiport's version: the same maker gives a text the same answer."""
    return f"{model.bundle.id}-{__version__}"


class Answerer:
    """Keeps each answer in SQLite under its text's hash, so a changed input cannot mislead it."""

    def __init__(self, model: Model, store: sqlite3.Connection) -> None:
        self._model, self._store, self._step = model, store, float(_FIRST_STEP)
        store.execute(f"CREATE TABLE IF NOT EXISTS answers (key UNIQUE, {', '.join(ANSWER)})")
        if kept := store.execute("SELECT max(rowid) FROM answers").fetchone()[0]:
            log.info("Resuming: %s texts are already answered.", f"{kept:,}")

    def remember(self, batch: pl.DataFrame) -> None:
        self._keep(batch.select(_ASKED)["text"], batch.select(*ANSWER).iter_rows())

    def answered(self, batch: pl.DataFrame, advance: Callable[[int], object]) -> pl.DataFrame:
        """`advance` hears of the rows that are done, about once a second."""
        texts = batch.select(_ASKED)["text"].to_list()
        keys = list(map(text_key, texts))
        query = f"SELECT * FROM answers WHERE key IN ({','.join('?' * len(keys))})"
        known = {key: answer for key, *answer in self._store.execute(query, keys)}
        new: dict[bytes, str] = {}
        size = done = 0
        for reached, (key, text) in enumerate(zip(keys, texts, strict=True), start=1):
            if key not in known and key not in new:
                new[key] = text
                size += len(text) + 20
            if size >= self._step or reached == len(texts):
                known.update(zip(new, self._predict(list(new.values()), size), strict=True))
                advance(reached - done)
                new, size, done = {}, 0, reached
        answers = pl.DataFrame([known[key] for key in keys], ANSWER, orient="row")
        trained = pl.Series(map(self._model.learnt_from_audit, texts), dtype=pl.Boolean)
        return batch.hstack(answers).with_columns(trained=trained)

    def _predict(self, texts: list[str], size: int) -> list[tuple[Any, ...]]:
        if not texts:
            return []
        start = time.perf_counter()
        answers = list(map(_answer, self._model.predict(texts)))
        pace = size / max(time.perf_counter() - start, 1e-3)
        self._step = min(2 * self._step, pace * _STEP_SECONDS)
        self._keep(texts, answers)
        return answers

    def _keep(self, texts: Iterable[str], answers: Iterable[Sequence[Any]]) -> None:
        with self._store:
            self._store.executemany(
                f"INSERT OR IGNORE INTO answers VALUES (?{',?' * len(ANSWER)})",
                ((text_key(text), *answer) for text, answer in zip(texts, answers, strict=True)),
            )


@contextmanager
def open_answerer(model: Model, folder: Path | None) -> Iterator[Answerer]:
    """One whose answers outlast the process, if it has a folder to keep them in."""
    path = folder / f"{maker_of(model)}.sqlite" if folder else None
    if path and not path.exists() and any(path.parent.glob("*.sqlite")):
        log.info("The unfinished run had another model or version, so this one starts afresh.")
    try:
        with closing(sqlite3.connect(path or "")) as store:
            yield Answerer(model, store)
    except sqlite3.OperationalError as error:
        raise SentiportError(
            f"Cannot write to {folder or 'a temporary file'}: {error}. "
            "Mend that, then run the same command to go on."
        ) from error
    except sqlite3.DatabaseError as error:
        raise SentiportError(f"{path} is damaged ({error}). Delete it.") from error


def _answer(prediction: Prediction) -> tuple[Any, ...]:
    return *verdict_of(prediction), json.dumps(list(map(_VALUES, prediction.mentions)))
