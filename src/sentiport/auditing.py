"""Drawing reviews for a person to check."""

from pathlib import Path

import numpy as np
import polars as pl

from sentiport import folders, run_folder
from sentiport.errors import SentiportError
from sentiport.formats.audit_book import SENTIMENT, AuditBook, Design, Entry, question
from sentiport.reporting import audited
from sentiport.reporting.correction import draw, strata_of
from sentiport.reporting.summary import Summary
from sentiport.schema import Place

_THEMES = 5
_MOST_REVIEWS = 10_000


def audit(folder: Place, size: int = 100) -> Path:
    """Write the run folder's audit.xlsx with `size` reviews, or add rows until it has as many."""
    if not 1 <= size <= _MOST_REVIEWS:
        raise SentiportError(f"--size must be from 1 to {_MOST_REVIEWS:,}.")
    path = Path(folder) / run_folder.AUDIT
    answers, tables, _ = run_folder.load(Path(folder))
    summary = Summary(answers, tables.findings, None)
    texts = answers["text"].to_list()
    book = audited.open_audit(path, texts) or AuditBook.new(_design(summary, texts), path)

    reviews = summary.reviews
    had = [entry.row for entry in book.entries()]
    strata = np.array(book.design.strata_of(reviews["row"]))
    rng = np.random.default_rng([int(book.design.input_id[:8], 16), len(had)])
    drawn = draw(strata, np.isin(reviews["row"], had), size, rng).tolist()
    if not drawn:
        way_out = f"Give a --size above {len(had)}" if len(had) < len(strata) else "None is left"
        raise SentiportError(
            f"{path} has {len(had)} of the {len(strata)} reviews. {way_out} to add."
        )

    suggested = {SENTIMENT: reviews["sentiment"].to_numpy()}
    for name, terms in book.design.themes.items():
        theme = audited.theme_now(summary, terms)
        suggested[question(name)] = np.where(summary.complains(theme), "yes", "no")
    book.add(
        [
            Entry(
                reviews["row"][n],
                reviews["text"][n],
                {name: str(values[n]) for name, values in suggested.items() if values[n]},
            )
            for n in drawn
        ]
    )
    folders.write_file(path, book.content(), b"PK")
    return path


def _design(summary: Summary, texts: list[str]) -> Design:
    reviews = summary.reviews
    complaining = summary.said.filter(sentiment="negative")["row"].implode()
    negative, doubtful = reviews.select(
        negative=pl.col("sentiment").eq_missing("negative"),
        doubtful=pl.col("sentiment").eq_missing("neutral") | pl.col("row").is_in(complaining),
    )
    letters = dict(
        zip(reviews["row"], strata_of(negative.to_numpy(), doubtful.to_numpy()), strict=True)
    )
    return Design(
        audited.input_id(texts),
        "".join(letters.get(row, "-") for row in range(1, len(texts) + 1)),
        {t.theme: audited.terms_of(summary, t.theme) for t in summary.ranked("negative")[:_THEMES]},
    )
