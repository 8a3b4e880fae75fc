"""A run folder: checking, saving and opening it."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from sentiport import folders
from sentiport.answers import ANSWER, VERDICT
from sentiport.batches import Spool
from sentiport.errors import SentiportError, first_line
from sentiport.formats import writers
from sentiport.formats.tables import parquet_batches
from sentiport.run import Report, Run
from sentiport.themes.edits import Edits, read_edits
from sentiport.themes.tables import Themed

FORMAT = 1
REPORT = "report.html"
AUDIT = "audit.xlsx"
FACTS = "run.json"
PROGRESS = f"{folders.WORKING}progress"  # A folder with an unfinished run's answers.
_THEMES = "themes.csv"
# What `report` starts from. The tables will not do, as a spreadsheet may have saved over them.
_ANSWERS = "answers.parquet"
_ORIGINS = "origins.json"  # Which rows of themes.csv we suggested, and which were carried in.
_TABLES = ("reviews", "mentions", "requests")
_ANSWER_COLUMNS = ("row", "text", *ANSWER, "day", "stars", "group", "trained")
_UNREADABLE = (OSError, ValueError, LookupError, TypeError, RecursionError, pa.ArrowException)


def check_destination(
    folder: Path, source: Path | None, table_format: str | None, exports: Iterable[str] = ()
) -> None:
    """Refuse to overwrite the input, or a file that the user has put in the folder."""
    folders.check_writable(folder, FACTS)
    earlier = _earlier_facts(folder)
    ours = [REPORT, AUDIT, FACTS, _THEMES, _ORIGINS, *_files(earlier.get("tables"))]
    new = [name for name in (*_files(table_format), *exports) if name not in ours]
    if source and any(_same(folder / name, source) for name in ours + new):
        raise SentiportError(f"The results would overwrite {source}. Give another --out.")
    for path in (folder / name for name in new if earlier):
        if path.exists() and _sha256(path) != earlier.get("exports", {}).get(path.name):
            raise SentiportError(f"{path} is not as sentiport wrote it. Move it away.")


def earlier_answers(folder: Path, maker: str) -> Iterator[pl.DataFrame]:
    """Those of the finished run in this folder, if the same model and version gave them."""
    try:
        if (pq.read_schema(folder / _ANSWERS).metadata or {}).get(b"maker") == maker.encode():
            yield from parquet_batches(folder / _ANSWERS)
    except _UNREADABLE:
        return  # They are predicted again.


def save(
    folder: Path,
    run: Run,
    answers: Spool,
    maker: str,
    carried: Edits,
    exports: Mapping[str, Iterable[bytes]],
) -> None:
    with replacing(folder, run, run.themed, carried) as stage:
        stored = (batch.select(_ANSWER_COLUMNS) for batch in answers)
        writers.write_parquet(stage.path(_ANSWERS), stored, {"maker": maker})
        _write_tables(stage, run, _TABLES)
        for name, chunks in exports.items():
            writers.write_chunks(path := stage.path(name), chunks)
            run.facts.setdefault("exports", {})[name] = _sha256(path)
    shutil.rmtree(folder / PROGRESS, ignore_errors=True)


@contextmanager
def replacing(
    folder: Path, report: Report, themed: Themed[Any], carried: Edits
) -> Iterator[folders.Stage]:
    """Stage a report and its themes, and whatever the caller adds, in place of the earlier run."""
    earlier = _earlier_facts(folder)
    stale = set(_files(earlier.get("tables"))) - set(_files(report.facts["tables"]))
    if "exports" in earlier:  # They stay, and must still be known as ours.
        report.facts["exports"] = earlier["exports"]
    origins = {"suggested": themed.suggested, "carried": carried.changed}
    with folders.staged(folder, FACTS) as stage:
        writers.write_table(stage.path(_THEMES), [themed.themes])
        stage.path(_ORIGINS).write_bytes(json.dumps(origins, sort_keys=True).encode())
        stage.path(REPORT).write_bytes(report.html.encode())
        for name in sorted(stale):
            stage.remove(name)
        yield stage
        stage.path(FACTS).write_bytes((json.dumps(report.facts, indent=2) + "\n").encode())


def update(folder: Path, run: Run) -> None:
    """Write what depends on themes.csv, and leave that file as the user has it."""
    with folders.staged(folder, FACTS) as stage:
        _write_tables(stage, run, ("mentions", "requests"))
        stage.path(REPORT).write_bytes(run.html.encode())


@contextmanager
def opened(folder: Path) -> Iterator[tuple[Spool, dict[str, Any]]]:
    """Hold a finished run's folder, and give its answers and facts."""
    if not folders.is_ours(folder, FACTS):
        raise _not_whole(folder, f"it has no sound {FACTS}")
    with folders.held(folder, FACTS):
        try:
            facts = _facts(folder)
            if facts["tables"] is None:
                raise SentiportError(f"{folder} is from Spark. Run sentiport.spark.report again.")
            answers = Spool(b.select(_ANSWER_COLUMNS) for b in parquet_batches(folder / _ANSWERS))
            if answers.height != facts["input"]["rows"]:
                raise ValueError(f"{_ANSWERS} is of another run")
        except (*_UNREADABLE, pl.exceptions.PolarsError) as error:
            raise _not_whole(folder, first_line(error)) from error
        yield answers, facts


def edits_in(folder: Path) -> tuple[Edits, Edits]:
    """The user's edits in this folder, and those that were carried into it."""
    try:
        stored = json.loads((folder / _ORIGINS).read_bytes())
        suggested, carried = dict(stored["suggested"]), dict(stored["carried"])
    except _UNREADABLE:
        suggested, carried = {}, {}  # Then every row counts as the user's, and none is lost.
    own = read_edits(folder / _THEMES, suggested) if (folder / _THEMES).exists() else Edits()
    return own, Edits(carried)


def edits_for(folder: Path | None, carried: Edits | None) -> tuple[Edits, Edits]:
    """The folder's own edits, and those to carry: the ones given, or else the ones it had."""
    own, had = edits_in(folder) if folder else (Edits(), Edits())
    return own, carried or had


def _write_tables(stage: folders.Stage, run: Run, names: Sequence[str]) -> None:
    for name in names:
        numeric: set[str] = set()
        if name == "reviews":
            never = {*VERDICT, *run.facts["columns"]["text"]}
            numeric = set(next(run.batches(name)).columns) - never
        path = stage.path(f"{name}.{run.facts['tables']}")
        writers.write_table(path, run.batches(name), numeric)


def _files(table_format: str | None) -> list[str]:
    """A report from Spark has no tables."""
    return [_ANSWERS, *(f"{name}.{table_format}" for name in _TABLES)] if table_format else []


def _facts(folder: Path) -> dict[str, Any]:
    facts: dict[str, Any] = json.loads((folder / FACTS).read_bytes())
    if facts["format"] > FORMAT:
        raise SentiportError(f"{folder} is from a newer sentiport. Upgrade to open it.")
    if facts.setdefault("tables", "csv") not in (*writers.FORMATS, None):
        raise ValueError(f"{FACTS} names an unknown table format")
    return facts


def _earlier_facts(folder: Path) -> dict[str, Any]:
    try:
        return _facts(folder)
    except _UNREADABLE:
        return {}


def _not_whole(folder: Path, cause: str) -> SentiportError:
    return SentiportError(f"{folder} is not a whole run folder ({cause}). Run sentiport analyze.")


def _same(one: Path, other: Path) -> bool:
    return one.exists() and other.exists() and one.samefile(other)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
