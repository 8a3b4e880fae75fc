"""From a file's mentions to the tables of findings and themes."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import polars as pl

from sentiport.schema import Mention
from sentiport.text import sentence_around, sentence_cuts
from sentiport.themes.assignment import found_themes
from sentiport.themes.echoes import echoes_of
from sentiport.themes.edits import Edits, with_edits
from sentiport.themes.findings import GENERAL, findings_of
from sentiport.themes.lexicon import Lexicon

_NO_EDITS = Edits()
_MENTION_COLUMNS = {
    **dict.fromkeys(("row", "start", "end"), pl.Int64),
    **dict.fromkeys(("aspect", "sentiment"), pl.String),
    "confidence": pl.Float64,
    "opinion": pl.String,
    **dict.fromkeys(("opinion_start", "opinion_end"), pl.Int64),
    **dict.fromkeys(("theme", "sentence"), pl.String),
}


@dataclass(frozen=True)
class ThemeTables:
    findings: pl.DataFrame  # The columns of mentions.csv, then `term` and `kind`.
    themes: pl.DataFrame
    suggested: dict[str, str]  # The rows of `themes` that are not the user's own.

    def mentions(self) -> pl.DataFrame:
        return self.findings.filter(pl.col("kind") != "request").select(*_MENTION_COLUMNS)

    def requests(self) -> pl.DataFrame:
        asked = self.findings.filter(pl.col("kind") == "request").rename({"aspect": "request"})
        return asked.select("row", "start", "end", "request", "theme", "sentence")


def themed(
    texts: Sequence[str],
    mentions: Iterable[Sequence[Mention]],
    own: Edits = _NO_EDITS,
    carried: Edits = _NO_EDITS,
) -> ThemeTables:
    lexicon = Lexicon(texts)
    findings = list(findings_of(texts, mentions, lexicon))
    found, keys = found_themes(findings, lexicon)
    for echo, theme in list(echoes_of(texts, findings, keys, found)):
        # The word may already be a term of praise, and a term has one theme.
        if found.setdefault(echo.term, theme) == theme:
            findings.append(echo)
    findings.sort(key=lambda finding: (finding.row, finding.mention.start))
    theme_of = with_edits(found, own, carried, lexicon)

    cuts_of = lru_cache(maxsize=1)(sentence_cuts)
    rows = []
    for finding in findings:
        m, text = finding.mention, texts[finding.row - 1]
        sentence = text[slice(*sentence_around(text, cuts_of(text), m.start, m.end))]
        verdict = (m.sentiment, m.confidence, m.opinion, m.opinion_start, m.opinion_end)
        labels = (theme_of[finding.term] or None, sentence, finding.term, finding.kind)
        rows.append((finding.row, m.start, m.end, m.aspect, *verdict, *labels))
    schema = _MENTION_COLUMNS | dict.fromkeys(("term", "kind"), pl.String)
    uses = Counter(finding.term for finding in findings)
    listing = _listing(theme_of, uses, carried.examples | own.examples, carried.notes | own.notes)
    suggested = {term: theme for term, theme in theme_of.items() if term not in own.changed}
    return ThemeTables(pl.DataFrame(rows, schema, orient="row"), listing, suggested)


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
