"""Terms grouped into themes, each named by its commonest term."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import log1p

import numpy as np

from sentiport.arrays import Array, unit
from sentiport.themes.meanings import meanings, stem

# How close two groups' word vectors must be to join, where the thesaurus is silent. A rare noun
# needs less, as it is better off in a broad theme than lost.
_AS_EQUALS, _AS_RARE = 0.72, 0.4
_MOST_LEADERS = 300
# A kind, such as "sushi", folds into its family, "food", unless it is this common beside it.
_OWN_THEME_SHARE = 0.2


@dataclass(slots=True)
class Term:
    """A word or phrase as customers wrote it, in lower case."""

    text: str
    content: Sequence[str]
    count: int = 0
    as_aspect: int = 0
    positive: int = 0
    negative: int = 0

    @property
    def is_praise(self) -> bool:
        return self.positive > self.negative


@dataclass
class Group:
    terms: list[Term] = field(default_factory=list)

    @property
    def count(self) -> int:
        return sum(term.count for term in self.terms)

    @property
    def is_aspect(self) -> bool:
        return 3 * sum(term.as_aspect for term in self.terms) >= self.count


class Keys:
    """The stem of each term's telling word: a specific one that is often a term by itself."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self._weight: defaultdict[str, float] = defaultdict(float)
        for term in terms:
            for word in term.content:
                self._weight[stem(word)] += term.count * (1 if len(term.content) == 1 else 0.15)

    def of(self, term: Term) -> str:
        # A compound's head is its last word. A phrase's news comes first: "can't open my account".
        words, fading = (term.content[::-1], 0.95) if term.as_aspect else (term.content, 0.65)
        salience = [
            log1p(self._weight.get(stem(word), 0) + (stem(word) in meanings().topics))
            * min(meanings().rarity(word), 11)
            * fading**place
            for place, word in enumerate(words)
        ]
        return stem(words[salience.index(max(salience))])


def group(terms: Iterable[Term], keys: Mapping[str, str]) -> list[Group]:
    """Terms that share a key, joined with their likes. The result ignores the terms' order."""
    by_key: defaultdict[str, Group] = defaultdict(Group)
    for term in sorted(terms, key=lambda term: (-term.count, len(term.text), term.text)):
        by_key[keys[term.text]].terms.append(term)
    counts = {key: own.count for key, own in by_key.items()}
    topic_of = _topics(counts)

    by_topic: defaultdict[int | str, Group] = defaultdict(Group)
    for key in sorted(by_key, key=lambda key: -counts[key]):
        by_topic[topic_of.get(key, key)].terms += by_key[key].terms

    leaders: list[Group] = []
    loners: list[Group] = []
    sizes = np.ones(_MOST_LEADERS)
    vectors = np.zeros((_MOST_LEADERS, len(meanings().vector([]))), np.float32)
    for topic, candidate in sorted(by_topic.items(), key=lambda item: -item[1].count):
        vector, count = _vector(candidate), candidate.count
        rarer = np.log10(sizes / count).clip(0, 1) * candidate.is_aspect
        margins = vectors @ vector - (_AS_EQUALS - (_AS_EQUALS - _AS_RARE) * rarer)
        # What the thesaurus tells apart stays apart.
        if isinstance(topic, str) and margins.max() > 0:
            leaders[int(margins.argmax())].terms += candidate.terms
        elif len(leaders) < _MOST_LEADERS:
            vectors[len(leaders)], sizes[len(leaders)] = vector, count
            leaders.append(candidate)
        else:
            loners.append(candidate)
    return [part for whole in leaders + loners for part in _by_polarity(whole)]


def name_of(theme: Group, keys: Mapping[str, str]) -> str:
    """The commonest way to say the commonest key: as a noun, if the theme is mostly nouns."""
    is_aspect = theme.is_aspect
    uses = {t.text: t.as_aspect if is_aspect else t.count - t.as_aspect for t in theme.terms}
    by_key: Counter[str] = Counter()
    for term in theme.terms:
        by_key[keys[term.text]] += term.count
    [(key, _)] = by_key.most_common(1)
    # A phrase that adds words of its own, such as "can't log in on my tablet", is too narrow.
    own = [term for term in theme.terms if keys[term.text] == key]
    narrowing = 0 if is_aspect else 2
    best = max(own, key=lambda t: (uses[t.text] / len(t.content) ** narrowing, -len(t.text)))
    if uses[best.text] > 1 or len(own) == 1:
        return best.text
    # No two customers put it alike, so the word that they share is the name.
    shared = Counter(word for term in own for word in term.content if stem(word) == key)
    return shared.most_common(1)[0][0]


def _topics(counts: Mapping[str, int]) -> dict[str, int]:
    """The thesaurus's topic for each key. Of several senses, the one that the file is about."""
    thesaurus = meanings()
    support: defaultdict[int, float] = defaultdict(float)
    for key, count in counts.items():
        for topic in (senses := thesaurus.topics.get(key, ())):
            support[topic] += count / len(senses) ** 2
    topic_of = {
        key: max(thesaurus.topics[key], key=support.__getitem__)
        for key in counts
        if key in thesaurus.topics
    }
    # Twice, as "salmon" folds into "fish", and that may fold into "food".
    for _ in range(2):
        sizes: Counter[str | int] = Counter()
        for key, topic in topic_of.items():
            sizes[topic] += counts[key]
        for key, count in counts.items():
            own: str | int = topic_of.get(key, key)
            if families := thesaurus.families.get(key, []) + thesaurus.families.get(own, []):
                family = max(families, key=sizes.__getitem__)
                if sizes.get(own, count) < _OWN_THEME_SHARE * sizes[family]:
                    topic_of[key] = family
    return topic_of


def _vector(candidate: Group) -> Array:
    """Nearer the middle of its terms than its commonest one, so that "food" attracts dishes."""
    vectors = [term.count**0.3 * meanings().vector(term.content) for term in candidate.terms]
    return unit(np.sum(vectors, axis=0))


def _by_polarity(whole: Group) -> list[Group]:
    """A battery can be praised or blamed, but "slow" and "fast" cannot share a name."""
    if whole.is_aspect:
        return [whole]
    sides = ([t for t in whole.terms if t.is_praise == praise] for praise in (False, True))
    return [Group(side) for side in sides if side]
