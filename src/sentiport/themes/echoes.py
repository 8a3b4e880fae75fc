"""Complaints that the model passed over, known by the words of those that it found.

In "since the update it won't open" the model marks "won't open". If "update" is nearly always a
complaint in this file, the review complains of that too.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import polars as pl

from sentiport.batches import Total, sums
from sentiport.schema import Mention
from sentiport.text import sentence_around, sentence_cuts
from sentiport.themes.findings import FINDING, finding, findings_in
from sentiport.themes.grouping import Term
from sentiport.themes.meanings import stem

_FEWEST_COMPLAINTS = 3
_MOSTLY_NEGATIVE = 0.75
# Of the complaining reviews that have the word, the share in which it is the complaint.
_USUALLY_MEANT = 0.25
_WORD = re.compile(r"[^\W\d_]+")

Telling = dict[str, tuple[str, float]]  # By word: its theme, and how often the model agreed.


def complaining_words() -> Total:
    """By `key` and `word`. The counts of one key add up to the complaining reviews that have it."""

    def words_of(batch: pl.DataFrame) -> pl.DataFrame:
        complaining = batch.join(findings_in(batch).filter(sentiment="negative"), "row", "semi")
        words = complaining.select("row", word=pl.col("text").str.to_lowercase())
        words = words.with_columns(pl.col("word").str.extract_all(r"\p{L}+")).explode("word")
        words = words.filter(pl.col("word").str.len_chars() <= 40)
        distinct = words["word"].unique()
        keys = pl.Series("key", map(stem, distinct), pl.String)
        keyed = words.join(pl.DataFrame([distinct, keys]), "word")
        return keyed.select("key", "word", count=pl.struct("row", "key").is_first_distinct())

    return sums(words_of, "key", "word")


def telling_words(
    words: pl.DataFrame, terms: Iterable[Term], keys: Mapping[str, str], themes: Mapping[str, str]
) -> Telling:
    """The words that signal a complaint. `keys` and `themes` are by term."""
    uses: Counter[str] = Counter()
    complaints: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for term in terms:
        if key := keys.get(term.text):
            uses[key] += term.count
            complaints[key][themes[term.text]] += term.negative
    words = words.filter(pl.col("key").is_in(list(uses))).sort("word")
    reviews = dict(words.group_by("key").agg(pl.sum("count")).iter_rows())
    telling = {}
    for key, word in words.select("key", "word").iter_rows():
        agreed = complaints[key].total()
        needed = _FEWEST_COMPLAINTS, _MOSTLY_NEGATIVE * uses[key], _USUALLY_MEANT * reviews[key]
        if agreed >= max(needed):
            [(theme, _)] = complaints[key].most_common(1)
            telling[word] = theme, agreed / max(reviews[key], uses[key])
    return telling


def echoes_of(batch: pl.DataFrame, findings: pl.DataFrame, telling: Telling) -> pl.DataFrame:
    """Further findings. These and the given ones have the theme that was found as `found`."""
    sentiment = pl.col("sentiment")
    complaining = (
        findings.group_by("row")
        .agg(
            raised="found",
            praised=pl.col("start").filter(sentiment == "positive").sort(),
            complains=(sentiment == "negative").any(),
        )
        .filter("complains")
        .join(batch.select("row", "text"), "row")
    )
    echoes = []
    for row, raised, praised, _, text in complaining.iter_rows():
        raised, cuts = set(raised), None
        for word in _WORD.finditer(text):
            term = word[0].lower()
            if term not in telling or telling[term][0] in raised:
                continue
            theme, confidence = telling[term]
            cuts = cuts or sentence_cuts(text)
            start, end = word.span()
            first, last = sentence_around(text, cuts, start, end)
            if bisect_left(praised, first) == bisect_left(praised, last):
                raised.add(theme)
                mention = Mention(start, start, "", "negative", confidence, word[0], start, end)
                echoes.append((*finding(row, text, cuts, mention, term, "echo"), theme))
    return pl.DataFrame(echoes, FINDING | {"found": pl.String}, orient="row")
