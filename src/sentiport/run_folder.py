"""A run folder: its tables, and saving and opening it."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from operator import attrgetter
from pathlib import Path
from typing import Any

import polars as pl

from sentiport import folders
from sentiport.errors import SentiportError, first_line
from sentiport.formats.spreadsheet import csv_bytes
from sentiport.reporting.summary import Summary
from sentiport.schema import SENTIMENTS, Mention, Prediction
from sentiport.themes.edits import Edits, read_edits
from sentiport.themes.tables import ThemeTables, themed

FORMAT = 1
REPORT = "report.html"
AUDIT = "audit.xlsx"
_THEMES = "themes.csv"
_FACTS = "run.json"
# What `report` starts from. The CSVs will not do, as a spreadsheet may have saved over them.
_ANSWERS = "answers.parquet"
_ORIGINS = "origins.json"  # Which rows of themes.csv we suggested, and which were carried in.
_TABLES = ("reviews", "mentions", "requests", "themes")
_FILES = (REPORT, AUDIT, _FACTS, _ANSWERS, _ORIGINS, *(f"{name}.csv" for name in _TABLES))

_FIELDS = attrgetter(*(field.name for field in fields(Mention)))
_VERDICT = {
    "sentiment": pl.String,
    "confidence": pl.Float64,
    **{f"p_{name}": pl.Float64 for name in SENTIMENTS},
    "status": pl.String,
}


@dataclass(frozen=True)
class Run:
    """What a run folder holds, with the themes that lead its report."""

    reviews: pl.DataFrame
    mentions: pl.DataFrame
    requests: pl.DataFrame
    themes: pl.DataFrame
    facts: dict[str, Any]
    html: str
    summary: Summary


def answer_table(
    texts: Sequence[str],
    predictions: Sequence[Prediction],
    trained: Sequence[bool],
    day: pl.Series | None,
    stars: pl.Series | None,
    group: pl.Series | None,
) -> pl.DataFrame:
    """One row a review, with its text, its context and all that the model said of it."""
    rows = [
        (
            *(row, text, p.sentiment, p.confidence, *map(p.probabilities.get, SENTIMENTS)),
            *(p.status, json.dumps(list(map(_FIELDS, p.mentions)))),
        )
        for row, (text, p) in enumerate(zip(texts, predictions, strict=True), start=1)
    ]
    schema = {"row": pl.Int64, "text": pl.String, **_VERDICT, "mentions": pl.String}
    return pl.DataFrame(rows, schema=schema, orient="row").with_columns(
        day=pl.lit(day, pl.Date),
        stars=pl.lit(stars, pl.Float64),
        group=pl.lit(group, pl.String),
        trained=pl.Series(trained, dtype=pl.Boolean),
    )


def review_table(table: pl.DataFrame, answers: pl.DataFrame) -> pl.DataFrame:
    """The user's columns between our row numbers and our answers."""
    renamed = {}
    for name in table.columns:
        # Spreadsheets and databases do not tell "Status" from "status".
        if name.casefold() in ("row", *_VERDICT):
            renamed[name] = f"input_{name}"
            while renamed[name] in table.columns:
                renamed[name] = f"input_{renamed[name]}"
    return answers.select("row").hstack(table.rename(renamed)).hstack(answers.select(*_VERDICT))


def check_destination(folder: Path, source: Path) -> None:
    folders.check_writable(folder, _FACTS)
    if any((folder / name).resolve() == source.resolve() for name in _FILES):
        raise SentiportError(f"The results would overwrite {source}. Give another --out.")


def save(
    folder: Path, run: Run, answers: pl.DataFrame, suggested: Mapping[str, str], carried: Edits
) -> None:
    stored = io.BytesIO()
    answers.write_parquet(stored)
    origins = {"suggested": suggested, "carried": carried.changed}
    others = {
        _ANSWERS: stored.getvalue(),
        _ORIGINS: json.dumps(origins, sort_keys=True).encode(),
        _FACTS: (json.dumps(run.facts, indent=2) + "\n").encode(),
    }
    _write(folder, run, _TABLES, others)


def update(folder: Path, run: Run) -> None:
    """Write what depends on themes.csv, and leave that file as the user has it."""
    _write(folder, run, ("mentions", "requests"), {})


def load(folder: Path) -> tuple[pl.DataFrame, ThemeTables, dict[str, Any]]:
    """The answers, their themes as the user has edited them, and the facts."""
    try:
        facts = json.loads((folder / _FACTS).read_bytes())
        if facts["format"] > FORMAT:
            raise SentiportError(f"{folder} is from a newer sentiport. Upgrade to open it.")
        answers = pl.read_parquet((folder / _ANSWERS).read_bytes())
    except (OSError, ValueError, LookupError, TypeError, pl.exceptions.PolarsError) as error:
        raise SentiportError(
            f"{folder} is not a whole run folder ({first_line(error)}). Run sentiport analyze."
        ) from error
    mentions = ([Mention(*values) for values in json.loads(cell)] for cell in answers["mentions"])
    return answers, themed(answers["text"].to_list(), mentions, *edits_in(folder)), facts


def edits_in(folder: Path) -> tuple[Edits, Edits]:
    """The user's edits in this folder, and those that were carried into it."""
    try:
        stored = json.loads((folder / _ORIGINS).read_bytes())
        suggested, carried = dict(stored["suggested"]), dict(stored["carried"])
    except (OSError, ValueError, LookupError, TypeError):
        suggested, carried = {}, {}  # Then every row counts as the user's, and none is lost.
    own = read_edits(folder / _THEMES, suggested) if (folder / _THEMES).exists() else Edits()
    return own, Edits(carried)


def _write(folder: Path, run: Run, tables: Sequence[str], others: dict[str, bytes]) -> None:
    files = {f"{name}.csv": csv_bytes(getattr(run, name)) for name in tables}
    folders.write_folder(folder, files | others | {REPORT: run.html.encode()}, _FACTS)
