"""What a filled audit says of this run: the model's accuracy, and the corrected shares."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from sentiport.arrays import Array
from sentiport.batches import rows, sums
from sentiport.errors import SentiportError
from sentiport.formats.audit_book import SENTIMENT, AuditBook, question
from sentiport.reporting.correction import Estimate, corrected_share
from sentiport.reporting.summary import Summary, complaints_in, findings_of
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


class Roll:
    """The analysed reviews without their texts, and each theme's complaints, for an audit."""

    def __init__(self, summary: Summary) -> None:
        self._summary = summary
        self.reviews, uses = summary.gather(rows(_roll), sums(_complaint_terms, "theme", "term"))
        # Terms used once differ from one model to the next, so they count only where all are such.
        count = pl.col("count")
        self._uses = uses.filter((count > 1) | (count.max().over("theme") == 1))

    def terms_of(self, theme: str) -> list[str]:
        return sorted(self._uses.filter(theme=theme)["term"])

    def theme_now(self, terms: Sequence[str]) -> str | None:
        """The theme that has about the same terms as an audited one had, whatever its name now."""
        uses = self._uses.with_columns(ours=pl.col("count") * pl.col("term").is_in(terms))
        shared = pl.sum("ours")
        jaccard = shared / (pl.sum("count") + uses["ours"].sum() - shared)
        overlaps = uses.group_by("theme").agg(jaccard=jaccard)
        return next(iter(overlaps.filter(pl.col("jaccard") >= _SAME_THEME)["theme"]), None)

    def complains(self, theme: str | None) -> Array:
        """For each review, whether it complains of this theme."""
        same = pl.col("theme").eq_missing(theme)
        [own] = self._summary.gather(rows(lambda b: complaints_in(b).filter(same).select("row")))
        return self.reviews["row"].is_in(own["row"].implode()).to_numpy()


def _roll(batch: pl.DataFrame) -> pl.DataFrame:
    sentiment, complaining = pl.col("sentiment"), complaints_in(batch)["row"].implode()
    return batch.select(
        *("row", "day", "trained", sentiment.fill_null("")),
        negative=sentiment.eq_missing("negative"),
        doubtful=sentiment.eq_missing("neutral") | pl.col("row").is_in(complaining),
    )


def _complaint_terms(batch: pl.DataFrame) -> pl.DataFrame:
    return findings_of(batch).filter(sentiment="negative").select("theme", "term")


def input_id(batches: Iterable[pl.DataFrame]) -> str:
    """The SHA-256 of all the texts as one JSON list."""
    digest = hashlib.sha256()
    for number, batch in enumerate(batches):
        digest.update(((", " if number else "[") + json.dumps(list(batch["text"]))[1:-1]).encode())
    digest.update(b"]")
    return digest.hexdigest()


def open_audit(path: Path, batches: Iterable[pl.DataFrame]) -> AuditBook | None:
    """The workbook, if there is one, once it is known to be sound and to be of these texts."""
    if not path.exists():
        return None
    book = AuditBook.open(path)
    if book.design.input_id != input_id(batches):
        raise SentiportError(f"{path} audits other reviews. Move it away, or use another folder.")
    return book


def audited(summary: Summary, book: AuditBook) -> Audited:
    roll = Roll(summary)
    numbers = roll.reviews["row"]
    # A later model may leave a drawn review unanswered, as being in another language.
    answered = set(numbers.filter(numbers.is_in([entry.row for entry in book.entries()])))
    entries = [entry for entry in book.entries() if entry.row in answered]
    answers = {entry.row: entry.answers for entry in entries if entry.answers}
    strata = np.array(book.design.strata_of(numbers))
    fair = ~roll.reviews["trained"].to_numpy()

    def given(name: str) -> Array:
        own = {row: answer.get(name, "") for row, answer in answers.items()}
        return numbers.replace_strict(own, default="", return_dtype=pl.String).to_numpy()

    def share(said: Array, answer: Array, holds: Array) -> Estimate:
        return corrected_share(strata, said, np.where(answer == "", np.nan, holds), fair)

    trained = int(numbers.filter(~fair).is_in(list(answers)).sum())
    result = Audited(len(entries), len(answers), trained)
    if result.checked - trained < min(_FEWEST_CHECKED, max(1, fair.sum())):
        return result

    truth, said = given(SENTIMENT), roll.reviews["sentiment"].to_numpy()
    if (said != "").any() and (truth != "")[fair].any():
        result.sentiments = {name: share(said == name, truth, truth == name) for name in SENTIMENTS}
        # Its answers on reviews that it learnt from must not raise its accuracy.
        right = np.where(truth == "", np.nan, truth == said)
        result.accuracy = corrected_share(
            strata[fair], (said == "positive")[fair], right[fair], fair[fair]
        )
    for name, terms in book.design.themes.items():
        answer = given(question(name))
        if (theme := roll.theme_now(terms)) is None:
            result.stale.append(name)
        elif (answer != "")[fair].any():
            result.themes[theme] = share(roll.complains(theme), answer, answer == "yes")
    return result
