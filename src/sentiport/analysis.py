"""The main job: read, predict, group, count, write."""

import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from datetime import date
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl
from tqdm.auto import tqdm

from sentiport import folders, language, run_folder
from sentiport.answers import maker_of, open_answerer, predictions_in
from sentiport.batches import BATCH_ROWS, Spool
from sentiport.errors import SentiportError
from sentiport.formats import writers
from sentiport.formats.frames import Frame, InputFrame
from sentiport.formats.labels.export import export_files
from sentiport.formats.reviews import Chooser, Layout
from sentiport.formats.tables import open_table
from sentiport.reporting.audited import audited, open_audit
from sentiport.reporting.page import report_page
from sentiport.reporting.summary import Summary
from sentiport.run import Run
from sentiport.runtime.model import Model, ModelSource, load
from sentiport.schema import Place
from sentiport.themes.edits import read_edits
from sentiport.themes.tables import themed
from sentiport.version import __version__

log = logging.getLogger(__name__)

Progress = Callable[[int, int], object]


def analyze(
    file: Place | Frame,
    out: Place | None = None,
    *,
    model: ModelSource = None,
    text: str | Sequence[str] = (),
    date: str | None = None,
    date_order: str | None = None,
    rating: str | None = None,
    by: str | None = None,
    themes: Place | None = None,
    format: str = "csv",
    export: str | None = None,
    on_progress: Progress | None = None,
) -> Run:
    """Find the aspects and sentiment in a file of reviews, or a pandas, Polars or Arrow table.

    Given `out`, it writes a run folder there, and goes on from any run that was stopped in it.
    `on_progress` gets the rows done and all rows. An exception that it raises stops the run.
    """
    path = Path(file) if isinstance(file, str | PathLike) else None
    folder = None if out is None else Path(out)
    if format not in writers.FORMATS:
        raise SentiportError(f"--format cannot be {format!r}. Give {', '.join(writers.FORMATS)}.")
    if export and not folder:
        raise SentiportError("export writes files, so it needs out.")
    if folder:
        run_folder.check_destination(folder, path, format, _exports(export, ()))
    carried = None if themes is None else read_edits(Path(themes), {})
    loaded = load(model)
    given = InputFrame() if path else InputFrame(file)
    table = open_table(path) if path else given.table()
    layout = Chooser(table.name, table.columns, table.batches).layout(
        text, date, date_order, rating, by
    )
    if folder and format == "xlsx":
        writers.check_fits_excel(table)
    reviews = table.batches.map(layout.read)

    with folders.held(folder, run_folder.FACTS) if folder else nullcontext():
        if folder:  # Whatever is wrong in it should show before the long wait.
            run_folder.edits_in(folder)
            open_audit(folder / run_folder.AUDIT, reviews)
        answers = _answers(reviews, loaded, folder, on_progress)
        # Read again, as the user may have edited them while waiting.
        own, carried = run_folder.edits_for(folder, carried)
        book = open_audit(folder / run_folder.AUDIT, reviews) if folder else None

        grouped = themed(answers, own, carried)
        summary = Summary(grouped.reviews, None)
        source = {"name": Path(table.name).name, "sha256": table.sha256}
        facts = facts_of(source, layout, model_facts(loaded), summary, format)
        page = report_page(summary, facts, audited(summary, book) if book else None)
        run = Run(page, summary, facts, grouped, table, given)
        if folder:
            run_folder.save(
                folder, run, answers, maker_of(loaded), carried, _exports(export, answers)
            )
    return run


def report(folder: Place, since: date | str | None = None) -> Run:
    """Rebuild a run folder's report from its themes.csv and audit.xlsx. Predicts nothing.

    The run's `reviews` have our columns and the text, not the input's other columns.
    """
    place, first_day = Path(folder), parse_since(since)
    with run_folder.opened(place) as (answers, facts):
        book = open_audit(place / run_folder.AUDIT, answers)
        grouped = themed(answers, *run_folder.edits_in(place))
        summary = Summary(grouped.reviews, first_day)
        page = report_page(summary, facts, audited(summary, book) if book else None)
        run = Run(page, summary, facts, grouped, None, InputFrame())
        run_folder.update(place, run)
    return run


def parse_since(since: date | str | None) -> date | None:
    try:
        return date.fromisoformat(since) if isinstance(since, str) else since
    except ValueError as error:
        raise SentiportError(f"--since takes a date such as 2026-01-31, not {since!r}.") from error


def model_facts(model: Model) -> dict[str, str]:
    return {"name": model.name, "method": model.bundle.method, "id": model.bundle.id}


def facts_of(
    source: dict[str, Any],
    layout: Layout,
    model: dict[str, str],
    summary: Summary,
    table_format: str | None,
) -> dict[str, Any]:
    """What goes in run.json."""
    if foreign := summary.statuses.get("other_language"):
        log.warning("Rows in another language, and so left out: %d. %s", foreign, language.ADVICE)
    name = source["name"].encode(errors="replace").decode()
    return {
        "sentiport": __version__,
        "format": run_folder.FORMAT,
        "input": source | {"name": name, "rows": sum(summary.statuses.values())},
        "columns": layout.names(),
        "model": model,
        "counts": summary.statuses,
        "tables": table_format,
    }


def _answers(
    reviews: Spool, model: Model, folder: Path | None, on_progress: Progress | None
) -> Spool:
    kept = folder and folder / run_folder.PROGRESS
    if kept:
        with folders.reporting(kept):
            kept.mkdir(exist_ok=True)
    done, total = 0, reviews.height
    log.info("Analysing %s rows.", f"{total:,}")
    hidden = True if on_progress else None  # None hides the bar unless there is a terminal.

    def advance(rows: int) -> None:
        nonlocal done
        done += rows
        bar.update(rows)
        if on_progress:
            on_progress(done, total)

    with open_answerer(model, kept) as answerer:
        for batch in run_folder.earlier_answers(folder, maker_of(model)) if folder else ():
            answerer.remember(batch)
        with tqdm(total=total, desc="Reading", unit="row", disable=hidden) as bar:
            answers = reviews.map(partial(answerer.answered, advance=advance))
    if total > BATCH_ROWS:
        log.info("Finding the themes.")
    return answers


def _exports(tool: str | None, answers: Iterable[pl.DataFrame]) -> dict[str, Iterable[bytes]]:
    predictions = (answer for batch in answers for answer in predictions_in(batch))
    return export_files(tool, predictions) if tool else {}
