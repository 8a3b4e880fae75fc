"""Each term's theme, as the file itself suggests it."""

from collections.abc import Sequence

from sentiport.themes.findings import GENERAL, PERSON, REQUEST, Finding, content_of
from sentiport.themes.grouping import Term, group, keys_of, name_of
from sentiport.themes.lexicon import Lexicon


def found_themes(
    findings: Sequence[Finding], lexicon: Lexicon
) -> tuple[dict[str, str], dict[str, str]]:
    """Each term's theme, and the key of each term that is about a topic."""
    terms: dict[str, Term] = {}
    for finding in findings:
        if finding.term not in terms:
            terms[finding.term] = Term(finding.term, content_of(finding.term, lexicon))
        term = terms[finding.term]
        term.count += 1
        term.as_aspect += finding.kind == "aspect"
        term.lean += {"positive": 1, "neutral": 0, "negative": -1}[finding.mention.sentiment]

    themes = {}
    topics, requests = [], []
    for term in terms.values():
        if not term.content:
            themes[term.text] = GENERAL
        elif term.text.startswith(REQUEST):
            requests.append(term)
        elif term.as_aspect and (person := lexicon.person(term.text)):
            themes[term.text] = PERSON + person
        else:
            topics.append(term)
    topic_keys = keys_of(topics)
    for prefix, members, keys in (("", topics, topic_keys), (REQUEST, requests, keys_of(requests))):
        for theme in group(members, keys):
            name = prefix + name_of(theme, keys).removeprefix(prefix)
            themes |= dict.fromkeys((term.text for term in theme.terms), name)
    return themes, topic_keys
