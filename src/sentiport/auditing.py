"""Drawing reviews for a person to check."""

from pathlib import Path

import numpy as np
import polars as pl

from sentiport import folders, run_folder
from sentiport.batches import Spool, rows
from sentiport.errors import SentiportError
from sentiport.formats.audit_book import NO_STRATUM, SENTIMENT, AuditBook, Design, Entry, question
from sentiport.reporting.audited import Roll, input_id, open_audit
from sentiport.reporting.correction import UNANSWERED, draw, strata_of
from sentiport.reporting.summary import Summary
from sentiport.schema import Place
from sentiport.themes.tables import themed

_THEMES = 5
_MOST_REVIEWS = 10_000


def audit(folder: Place, size: int = 100) -> Path:
    """Write the run folder's audit.xlsx with `size` reviews, or add rows until it has as many."""
    if not 1 <= size <= _MOST_REVIEWS:
        raise SentiportError(f"--size must be from 1 to {_MOST_REVIEWS:,}.")
    place = Path(folder)
    with run_folder.opened(place) as (answers, _):
        path = place / run_folder.AUDIT
        book = open_audit(path, answers)
        summary = Summary(themed(answers, *run_folder.edits_in(place)).reviews, None)
        if not summary.size:
            raise SentiportError(f"No review in {place} has an answer, so none can be checked.")
        roll = Roll(summary)
        book = book or AuditBook.new(_design(answers, summary, roll), path)
        drawn = _drawn(roll, book, size, path)
        book.add(_entries(summary, roll, book.design, drawn))
        folders.write_file(path, book.content(), b"PK")
    return path


def _design(answers: Spool, summary: Summary, roll: Roll) -> Design:
    statuses = pl.concat(batch["status"] for batch in answers)
    letters = np.where((statuses == "empty").to_numpy(), NO_STRATUM, UNANSWERED)
    row, negative, doubtful = (roll.reviews[n].to_numpy() for n in ("row", "negative", "doubtful"))
    letters[row - 1] = strata_of(negative, doubtful)
    asked = {t.theme: roll.terms_of(t.theme) for t in summary.ranked("negative")[:_THEMES]}
    return Design(input_id(answers), "".join(letters), asked)


def _drawn(roll: Roll, book: AuditBook, size: int, path: Path) -> list[int]:
    """Places in the roll."""
    had = [entry.row for entry in book.entries()]
    strata = np.array(book.design.strata_of(roll.reviews["row"]))
    rng = np.random.default_rng([int(book.design.input_id[:8], 16), len(had)])
    drawn: list[int] = draw(strata, np.isin(roll.reviews["row"], had), size, rng).tolist()
    if not drawn:
        way_out = f"Give a --size above {len(had)}" if len(had) < len(strata) else "None is left"
        raise SentiportError(
            f"{path} has {len(had)} of the {len(strata)} reviews. {way_out} to add."
        )
    return drawn


def _entries(summary: Summary, roll: Roll, design: Design, drawn: list[int]) -> list[Entry]:
    suggested = {SENTIMENT: roll.reviews["sentiment"].to_numpy()[drawn]}
    for name, terms in design.themes.items():
        complains = roll.complains(roll.theme_now(terms))[drawn]
        suggested[question(name)] = np.where(complains, "yes", "no")
    numbers = roll.reviews["row"][drawn].to_list()
    wanted = pl.col("row").is_in(numbers)
    texts = dict(summary.gather(rows(lambda b: b.filter(wanted).select("row", "text")))[0].rows())
    return [
        Entry(row, texts[row], {name: str(own[n]) for name, own in suggested.items() if own[n]})
        for n, row in enumerate(numbers)
    ]
