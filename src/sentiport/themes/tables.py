"""From a file's answers to its findings under their themes, and to themes.csv."""

from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

import polars as pl

from sentiport.answers import MENTION_FIELDS
from sentiport.batches import Batches, distinct_texts, sums
from sentiport.themes.assignment import Assignment
from sentiport.themes.echoes import Telling, complaining_words, echoes_of, telling_words
from sentiport.themes.edits import Edits, with_edits
from sentiport.themes.findings import GENERAL, content_of, findings_in, nested, with_findings
from sentiport.themes.grouping import Term
from sentiport.themes.lexicon import SAMPLE_CHARACTERS, Lexicon

Store = TypeVar("Store", bound=Batches)

_NO_EDITS = Edits()
_MOST_TERMS = 100_000  # That are grouped and listed. A rarer one follows one of these.
_SAMPLE_TEXTS, _SAMPLE_TEXT_CHARACTERS = 50_000, 10_000


@dataclass(frozen=True)
class Themed(Generic[Store]):
    reviews: Store  # The answers, with `findings` in place of `mentions`.
    themes: pl.DataFrame
    suggested: dict[str, str]  # The rows of `themes` that are not the user's own.


def mentions_of(batch: pl.DataFrame) -> pl.DataFrame:
    said = findings_in(batch).filter(pl.col("kind") != "request")
    return said.select("row", *MENTION_FIELDS, "theme", "sentence")


def requests_of(batch: pl.DataFrame) -> pl.DataFrame:
    asked = findings_in(batch).filter(kind="request").rename({"aspect": "request"})
    return asked.select("row", "start", "end", "request", "theme", "sentence")


def themed(answers: Store, own: Edits = _NO_EDITS, carried: Edits = _NO_EDITS) -> Themed[Store]:
    [sample] = answers.gather(distinct_texts(_openings, _SAMPLE_TEXTS, SAMPLE_CHARACTERS))
    lexicon = Lexicon(sample["text"].to_list())
    reviews = answers.map(partial(with_findings, lexicon=lexicon))

    uses, words = reviews.gather(sums(_uses, "term"), complaining_words())
    commonest = uses.sort(-pl.col("count"), pl.col("term").str.len_chars(), "term")
    terms = _terms(commonest.head(_MOST_TERMS), lexicon)
    assignment = Assignment(terms, lexicon)
    telling = telling_words(words, terms, assignment.topic_keys, assignment.themes)
    found = {word: theme for word, (theme, _) in telling.items()} | assignment.themes
    theme_of = with_edits(found, own, carried, lexicon)

    listed = pl.DataFrame(
        [(term, found.get(term, theme), theme or None) for term, theme in theme_of.items()],
        dict.fromkeys(("term", "found", "theme"), pl.String),
        orient="row",
    )
    reviews = reviews.map(_Theming(listed, assignment, telling, lexicon))
    [uses] = reviews.gather(
        sums(lambda batch: findings_in(batch).select("term").join(listed, "term", "semi"), "term")
    )
    counts = Counter(dict(uses.iter_rows()))
    examples, notes = carried.examples | own.examples, carried.notes | own.notes
    written = {*examples, *notes, *own.changed, *carried.changed}
    theme_of = {term: theme for term, theme in theme_of.items() if counts[term] or term in written}
    suggested = {term: theme for term, theme in theme_of.items() if term not in own.changed}
    return Themed(reviews, _listing(theme_of, counts, examples, notes), suggested)


@dataclass(frozen=True)
class _Theming:
    """Gives a batch's findings their themes, and adds the echoes."""

    listed: pl.DataFrame  # `term`, the theme that was `found`, and the `theme` after edits.
    assignment: Assignment
    telling: Telling
    lexicon: Lexicon

    def __call__(self, batch: pl.DataFrame) -> pl.DataFrame:
        findings = findings_in(batch)
        is_rare = ~findings["term"].is_in(self.listed["term"].implode())
        rare = _terms(_uses(batch).filter(is_rare), self.lexicon)
        stand_ins = pl.Series(map(self.assignment.stand_in, rare), dtype=pl.String)
        like = findings["term"].clone().scatter(is_rare.arg_true(), stand_ins)
        findings = findings.with_columns(like=like).join(
            self.listed, left_on="like", right_on="term", how="left", maintain_order="left"
        )
        # The word may already be a term of praise, and a term has one theme.
        echoes = echoes_of(batch, findings, self.telling).join(self.listed, ["term", "found"])
        together = pl.concat([findings.drop("like"), echoes]).drop("found")
        return nested(batch, together.sort("row", "start", maintain_order=True))


def _openings(answers: pl.DataFrame) -> pl.DataFrame:
    opening = pl.col("text").str.head(_SAMPLE_TEXT_CHARACTERS)
    return answers.filter(status="ok").select("row", opening)


def _uses(batch: pl.DataFrame) -> pl.DataFrame:
    sides = {side: pl.col("sentiment") == side for side in ("positive", "negative")}
    return findings_in(batch).select("term", count=1, as_aspect=pl.col("kind") == "aspect", **sides)


def _terms(uses: pl.DataFrame, lexicon: Lexicon) -> list[Term]:
    return [Term(term, content_of(term, lexicon), *counts) for term, *counts in uses.iter_rows()]


def _listing(
    theme_of: Mapping[str, str],
    uses: Counter[str],
    examples: Container[str],
    notes: Mapping[str, Mapping[str, str]],
) -> pl.DataFrame:
    """themes.csv: the largest themes first, each with its terms together."""
    extra = dict.fromkeys((name for row in notes.values() for name in row), pl.String)
    rows = [
        (
            term,
            theme,
            None if term in examples else uses[term],
            *map(notes.get(term, {}).get, extra),
        )
        for term, theme in theme_of.items()
    ]
    schema = {"term": pl.String, "theme": pl.String, "mentions": pl.Int64, **extra}
    count = pl.col("mentions")
    return pl.DataFrame(rows, schema, orient="row").sort(
        pl.col("theme") == GENERAL, -count.sum().over("theme"), "theme", -count, "term"
    )
