"""What a filled audit says of this run: the model's accuracy, and the corrected shares."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from sentiport.errors import SentiportError
from sentiport.formats.audit_book import SENTIMENT, AuditBook, question
from sentiport.reporting.correction import Array, Estimate, corrected_share
from sentiport.reporting.summary import Summary
from sentiport.schema import SENTIMENTS

_SAME_THEME = 0.7
_FEWEST_CHECKED = 20  # With fewer, the estimates are mostly their prior.


@dataclass
class Audited:
    drawn: int
    checked: int
    trained: int  # Checked reviews that the model learnt from.
    accuracy: Estimate | None = None
    sentiments: dict[str, Estimate] = field(default_factory=dict)
    themes: dict[str, Estimate] = field(default_factory=dict)
    stale: list[str] = field(default_factory=list)  # Themes that are no longer what was asked.


def input_id(texts: Sequence[str]) -> str:
    return hashlib.sha256(json.dumps(list(texts)).encode()).hexdigest()


def open_audit(path: Path, texts: Sequence[str]) -> AuditBook | None:
    """The workbook, if there is one, once it is known to be sound and to be of these texts."""
    if not path.exists():
        return None
    book = AuditBook.open(path)
    if book.design.input_id != input_id(texts):
        raise SentiportError(f"{path} audits other reviews. Move it away, or use another folder.")
    book.entries()
    return book


def terms_of(summary: Summary, theme: str) -> list[str]:
    return sorted(set(_telling_complaints(summary).filter(theme=theme)["term"]))


def theme_now(summary: Summary, terms: Sequence[str]) -> str | None:
    """The theme that has about the same terms as an audited one had, whatever its name now."""
    uses = _telling_complaints(summary).with_columns(ours=pl.col("term").is_in(terms))
    shared = pl.col("ours").sum()
    overlaps = uses.group_by("theme").agg(jaccard=shared / (pl.len() + uses["ours"].sum() - shared))
    return next(iter(overlaps.filter(pl.col("jaccard") >= _SAME_THEME)["theme"]), None)


def audited(summary: Summary, book: AuditBook) -> Audited:
    entries = book.entries()
    answers = {entry.row: entry.answers for entry in entries if entry.answers}
    rows = summary.reviews["row"].to_list()
    strata = np.array(book.design.strata_of(rows))
    fair = ~summary.reviews["trained"].to_numpy()

    def given(name: str) -> Array:
        return np.array([answers.get(row, {}).get(name, "") for row in rows])

    def share(said: Array, answer: Array, holds: Array) -> Estimate:
        return corrected_share(strata, said, np.where(answer == "", np.nan, holds), fair)

    trained = sum(row in answers for row, is_fair in zip(rows, fair, strict=True) if not is_fair)
    result = Audited(len(entries), len(answers), trained)
    if result.checked - trained < min(_FEWEST_CHECKED, max(1, fair.sum())):
        return result

    truth, said = given(SENTIMENT), summary.reviews["sentiment"].fill_null("").to_numpy()
    if (said != "").any() and (truth != "")[fair].any():
        result.sentiments = {name: share(said == name, truth, truth == name) for name in SENTIMENTS}
        # Its answers on reviews that it learnt from must not raise its accuracy.
        right = np.where(truth == "", np.nan, truth == said)
        result.accuracy = corrected_share(
            strata[fair], (said == "positive")[fair], right[fair], fair[fair]
        )
    for name, terms in book.design.themes.items():
        answer = given(question(name))
        if (theme := theme_now(summary, terms)) is None:
            result.stale.append(name)
        elif (answer != "")[fair].any():
            result.themes[theme] = share(
                summary.complains(theme).to_numpy(), answer, answer == "yes"
            )
    return result


def _telling_complaints(summary: Summary) -> pl.DataFrame:
    """Terms used once differ from one model to the next, so they count only where all are such."""
    complaints = summary.findings.filter(sentiment="negative")
    uses = complaints.with_columns(uses=pl.len().over("term"))
    return uses.filter((pl.col("uses") > 1) | (pl.col("uses").max().over("theme") == 1))
