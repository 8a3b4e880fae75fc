"""What the user wrote in themes.csv, and how it overrules the themes that were found."""

from collections import Counter, defaultdict
from collections.abc import Mapping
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
    """A themes.csv, by term. A blank theme hides its term."""

    changed: dict[str, str] = field(default_factory=dict)
    examples: dict[str, str] = field(default_factory=dict)  # Rows with no count.
    untouched: dict[str, str] = field(default_factory=dict)
    notes: dict[str, dict[str, str]] = field(default_factory=dict)  # The user's own columns.


def read_edits(path: Path, suggested: Mapping[str, str]) -> Edits:
    """`suggested` is what we last wrote there ourselves, which tells the user's rows from ours."""
    table = read_table(path, may_be_empty=True)
    term_column, theme_column = (
        columns.named_column(table.columns, n, path) for n in ("term", "theme")
    )
    edits = Edits()
    for row in spreadsheet.without_guards(table).iter_rows(named=True):
        term, theme = term_of(row.pop(term_column)), row.pop(theme_column).strip()
        counts = [row.pop(name) for name in list(row) if name.casefold() == "mentions"]
        if not term:
            continue
        if not "".join(counts).strip():
            edits.examples[term] = theme
        else:
            (edits.untouched if suggested.get(term) == theme else edits.changed)[term] = theme
        if any(row.values()):
            edits.notes[term] = row
    return edits


def with_edits(
    found: Mapping[str, str], own: Edits, carried: Edits, lexicon: Lexicon
) -> dict[str, str]:
    """The theme of each term that was found or written down.

    In order of force: the run's own edits, those carried from another run, examples, and for a
    new term whatever became of its group.
    """
    examples = carried.examples | own.examples
    written = carried.changed | own.changed

    def stems(term: str) -> tuple[bool, frozenset[str]]:
        return term.startswith(REQUEST), frozenset(map(stem, content_of(term, lexicon)))

    groups = {stems(term): theme for term, theme in found.items() if theme != GENERAL and written}
    fates: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for term, theme in written.items():
        if group := groups.get(stems(term)):
            fates[group][theme] += 1
    for term, theme in own.untouched.items():
        if term not in written and theme == found.get(term):
            fates[theme][theme] += 1

    def theme_of(term: str, group: str) -> str:
        if (example := _nearest_example(term, examples, lexicon)) is not None:
            return examples[example]
        left_alone = not fates[group] or carried.changed.get(term, own.untouched.get(term)) == group
        return group if left_alone else fates[group].most_common(1)[0][0]

    themes = {term: theme_of(term, group) for term, group in found.items()}
    moved = {term: theme for term, theme in carried.changed.items() if theme != found.get(term)}
    noted = {term: own.untouched[term] for term in own.notes if term in own.untouched}
    return noted | themes | moved | carried.examples | own.changed | own.examples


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
