"""Complaints that the model passed over, known by the words of those that it found.

In "since the update it won't open" the model marks "won't open". If "update" is nearly always a
complaint in this file, the review complains of that too.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from sentiport.schema import Mention
from sentiport.text import sentence_around, sentence_cuts
from sentiport.themes.findings import Finding
from sentiport.themes.meanings import stem

_FEWEST_COMPLAINTS = 3
_MOSTLY_NEGATIVE = 0.75
# Of the complaining reviews that have the word, the share in which it is the complaint.
_USUALLY_MEANT = 0.25
_WORD = re.compile(r"[^\W\d_]+")


def echoes_of(
    texts: Sequence[str],
    findings: Sequence[Finding],
    keys: Mapping[str, str],
    themes: Mapping[str, str],
) -> Iterator[tuple[Finding, str]]:
    """Each further complaint, with its theme. `keys` and `themes` are by term."""
    by_row: defaultdict[int, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_row[finding.row].append(finding)
    complaining = [
        row for row, own in by_row.items() if any(f.mention.sentiment == "negative" for f in own)
    ]
    stems = {row: set(map(stem, _WORD.findall(texts[row - 1].lower()))) for row in complaining}
    telling = _telling_keys(
        findings, keys, themes, Counter(s for own in stems.values() for s in own)
    )

    for row in complaining:
        if stems[row].isdisjoint(telling):
            continue
        text, raised = texts[row - 1], {themes[finding.term] for finding in by_row[row]}
        cuts = sentence_cuts(text)
        praised = [f.mention.start for f in by_row[row] if f.mention.sentiment == "positive"]
        for word in _WORD.finditer(text):
            theme, confidence = telling.get(stem(word[0].lower()), ("", 0.0))
            if not theme or theme in raised:
                continue
            first, last = sentence_around(text, cuts, *word.span())
            if not any(first <= start < last for start in praised):
                raised.add(theme)
                start, end = word.span()
                mention = Mention(start, start, "", "negative", confidence, word[0], start, end)
                yield Finding(row, mention, word[0].lower(), "echo"), theme


def _telling_keys(
    findings: Sequence[Finding],
    keys: Mapping[str, str],
    themes: Mapping[str, str],
    reviews_with: Counter[str],
) -> dict[str, tuple[str, float]]:
    """For each word that signals a complaint: its theme, and how often the model agreed."""
    uses: Counter[str] = Counter()
    complaints: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for finding in findings:
        if key := keys.get(finding.term):
            uses[key] += 1
            if finding.mention.sentiment == "negative":
                complaints[key][themes[finding.term]] += 1
    return {
        key: (by_theme.most_common(1)[0][0], by_theme.total() / max(reviews_with[key], uses[key]))
        for key, by_theme in complaints.items()
        if by_theme.total()
        >= max(_FEWEST_COMPLAINTS, _MOSTLY_NEGATIVE * uses[key], _USUALLY_MEANT * reviews_with[key])
    }
