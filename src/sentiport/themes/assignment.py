"""Each term's theme, as the file itself suggests it."""

from collections.abc import Sequence

from sentiport.themes.findings import GENERAL, PERSON, REQUEST
from sentiport.themes.grouping import Keys, Term, group, name_of
from sentiport.themes.lexicon import Lexicon


class Assignment:
    def __init__(self, terms: Sequence[Term], lexicon: Lexicon) -> None:
        """`terms` are a file's commonest, in that order."""
        self._lexicon = lexicon
        families: dict[str, list[Term]] = {"": [], REQUEST: []}
        self.themes: dict[str, str] = {}
        for term in terms:
            if (family := self._family(term)) in families:
                families[family].append(term)
            else:
                self.themes[term.text] = family

        self._keys = {family: Keys(members) for family, members in families.items()}
        keys = {t.text: self._keys[family].of(t) for family, own in families.items() for t in own}
        for family, members in families.items():
            for theme in group(members, keys):
                name = family + name_of(theme, keys).removeprefix(family)
                self.themes |= dict.fromkeys((term.text for term in theme.terms), name)
        self.topic_keys = {term.text: keys[term.text] for term in families[""]}
        self._commonest = {self._signature(term): term.text for term in reversed(terms)}

    def stand_in(self, rare: Term) -> str | None:
        """For a term that is too rare to be listed: the commonest listed one that is like it."""
        family, key, is_praise = self._signature(rare)
        found = (self._commonest.get((family, key, side)) for side in (is_praise, not is_praise))
        return next((term for term in found if term is not None), None)

    def _family(self, term: Term) -> str:
        if not term.content:
            return GENERAL
        if term.text.startswith(REQUEST):
            return REQUEST
        person = term.as_aspect and self._lexicon.person(term.text)
        return PERSON + person if person else ""

    def _signature(self, term: Term) -> tuple[str, str, bool]:
        """Its family, its key, and whether it is praise."""
        family = self._family(term)
        return family, self._keys[family].of(term) if family in self._keys else "", term.is_praise
