"""What the user wrote in themes.csv, and how it overrules the themes that were found."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sentiport.formats import columns, spreadsheet
from sentiport.formats.tables import read_table
from sentiport.themes.findings import GENERAL, REQUEST, content_of, term_of
from sentiport.themes.lexicon import Lexicon
from sentiport.themes.meanings import meanings, stem

_LIKE_AN_EXAMPLE = 0.75


@dataclass(frozen=True)
class Edits:
    """A themes.csv. A blank theme hides its term, and a row with no count is an example."""

    themes: dict[str, str] = field(default_factory=dict)
    examples: dict[str, str] = field(default_factory=dict)


def read_edits(path: Path) -> Edits:
    table = read_table(path, may_be_empty=True)
    terms, themes = (
        spreadsheet.without_guard(table[columns.named_column(table, name, path)]).str.strip_chars()
        for name in ("term", "theme")
    )
    counted = [name for name in table.columns if name.casefold() == "mentions"]
    counts = table[counted[0]].str.strip_chars() if counted else [""] * table.height
    edits = Edits()
    for term, theme, count in zip(terms, themes, counts, strict=True):
        if term:
            (edits.themes if count else edits.examples)[term_of(term)] = theme
    return edits


def with_edits(
    found: Mapping[str, str], files: Sequence[Edits], lexicon: Lexicon
) -> dict[str, str]:
    """The theme of each term that was found or written down.

    In order of force: an edited row, an example, an unchanged row, the rows of the term's group.
    """
    examples = {term: theme for edits in files for term, theme in edits.examples.items()}
    written = {term: theme for edits in files for term, theme in edits.themes.items()}
    edited = {
        term: theme
        for edits in files
        for term, theme in edits.themes.items()
        if theme != found.get(term)
    }
    by_group: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for term, theme in (written | edited).items():
        if found.get(term, GENERAL) != GENERAL:
            by_group[found[term]][theme] += 1

    def theme_of(term: str, theme: str) -> str:
        if (example := _nearest_example(term, examples, lexicon)) is not None:
            return examples[example]
        if term not in written and theme in by_group:
            return by_group[theme].most_common(1)[0][0]
        return theme

    return {term: theme_of(term, theme) for term, theme in found.items()} | edited | examples


def _nearest_example(term: str, examples: Mapping[str, str], lexicon: Lexicon) -> str | None:
    def likeness(example: str) -> float:
        ours, theirs = content_of(term, lexicon), content_of(example, lexicon)
        if term.startswith(REQUEST) != example.startswith(REQUEST) or not theirs:
            return 0.0
        if set(map(stem, theirs)) <= set(map(stem, ours)):
            return 1.0
        return float(meanings().vector(ours) @ meanings().vector(theirs))

    best = max(examples, key=likeness, default=None)
    return best if best is not None and likeness(best) >= _LIKE_AN_EXAMPLE else None
