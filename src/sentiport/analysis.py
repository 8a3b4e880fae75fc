"""The main job: read, predict, group, count, write."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from sentiport import run_folder
from sentiport.errors import SentiportError
from sentiport.formats.audit_book import AuditBook
from sentiport.formats.reviews import read_reviews
from sentiport.reporting.audited import audited, open_audit
from sentiport.reporting.page import report_page
from sentiport.reporting.summary import Summary
from sentiport.run_folder import Run
from sentiport.runtime.model import ModelSource, load
from sentiport.schema import Place
from sentiport.themes.edits import Edits, read_edits
from sentiport.themes.tables import ThemeTables, themed
from sentiport.version import __version__


def analyze(
    file: Place,
    out: Place | None = None,
    *,
    model: ModelSource = None,
    text: str | Sequence[str] = (),
    date: str | None = None,
    date_order: str | None = None,
    rating: str | None = None,
    by: str | None = None,
    themes: Place | None = None,
    on_progress: Callable[[int, int], object] | None = None,
) -> Run:
    """Find the aspects and sentiment of a file of reviews. Writes a run folder if given `out`.

    `on_progress` gets the rows done and all rows. An exception that it raises stops the run.
    """
    if not isinstance(file, str | PathLike):
        raise SentiportError(
            "analyze takes a file's path. For texts in memory, use load().predict."
        )
    path = Path(file)
    own = carried = Edits()
    if out is not None:
        run_folder.check_destination(Path(out), path)
        own, carried = run_folder.edits_in(Path(out))
    if themes is not None:
        carried = read_edits(Path(themes), {})
    loaded = load(model)
    reviews = read_reviews(path, text, [n for n in (date, rating, by) if n and n != "none"])
    group = None if by is None else reviews.column(by).str.strip_chars()
    context = {
        "date": reviews.dates(date, date_order),
        "rating": reviews.stars(rating),
        "by": group,
    }
    book = None if out is None else open_audit(Path(out) / run_folder.AUDIT, reviews.texts)
    total = len(reviews.texts)
    step, predictions = (256 if on_progress else total), []
    for first in range(0, total, step):
        predictions += loaded.predict(reviews.texts[first : first + step], progress=not on_progress)
        if on_progress:
            on_progress(len(predictions), total)
    trained = list(map(loaded.learnt_from_audit, reviews.texts))
    answers = run_folder.answer_table(reviews.texts, predictions, trained, *context.values())
    with path.open("rb") as stream:
        sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
    names = {role: None if cells is None else cells.name for role, cells in context.items()}
    facts = {
        "sentiport": __version__,
        "format": run_folder.FORMAT,
        "input": {
            "name": path.name.encode(errors="replace").decode(),
            "sha256": sha256,
            "rows": len(predictions),
        },
        "columns": {"text": reviews.text_columns, **names},
        "model": {"name": loaded.name, "method": loaded.bundle.method, "id": loaded.bundle.id},
        "counts": dict(sorted(Counter(p.status for p in predictions).items())),
    }
    tables = themed(reviews.texts, (p.mentions for p in predictions), own, carried)
    run = _run(run_folder.review_table(reviews.table, answers), answers, tables, facts, book)
    if out is not None:
        run_folder.save(Path(out), run, answers, tables.suggested, carried)
    return run


def report(folder: Place, since: date | str | None = None) -> Run:
    """Rebuild a run folder's report from its themes.csv and audit.xlsx. Predicts nothing.

    The run's `reviews` have our columns and the text, not the input's other columns.
    """
    try:
        first_day = date.fromisoformat(since) if isinstance(since, str) else since
    except ValueError as error:
        raise SentiportError(f"--since takes a date such as 2026-01-31, not {since!r}.") from error
    answers, tables, facts = run_folder.load(Path(folder))
    book = open_audit(Path(folder) / run_folder.AUDIT, answers["text"].to_list())
    run = _run(answers.drop("mentions", "trained"), answers, tables, facts, book, first_day)
    run_folder.update(Path(folder), run)
    return run


def _run(
    reviews: pl.DataFrame,
    answers: pl.DataFrame,
    tables: ThemeTables,
    facts: dict[str, Any],
    book: AuditBook | None,
    since: date | None = None,
) -> Run:
    summary = Summary(answers, tables.findings, since)
    page = report_page(summary, facts, audited(summary, book) if book else None)
    return Run(reviews, tables.mentions(), tables.requests(), tables.themes, facts, page, summary)
