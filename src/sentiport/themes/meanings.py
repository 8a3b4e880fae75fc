"""What words mean: a thesaurus of review topics, word vectors, and how rare each word is."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import Stemmer

from sentiport.arrays import Array, unit

VECTORS = Path(__file__).parents[1] / "data" / "theme_vectors.npz"
_THESAURUS = VECTORS.with_name("thesaurus.txt")


class Meanings:
    def __init__(self) -> None:
        with np.load(VECTORS, allow_pickle=False) as stored:
            words = stored["words"].tobytes().decode().split("\n")
            self._vectors = unit(stored["vectors"].astype(np.float32))
            self._rarity: list[float] = stored["rarity"].tolist()
        self._words = words
        self._rows = {word: row for row, word in enumerate(words)}
        self.topics, self.families = _thesaurus()

    def __contains__(self, word: str) -> bool:
        return word in self._rows

    def rarity(self, word: str) -> float:
        """Minus the log of the word's share of review text: 3 for "the", 14 for an unknown word."""
        return self._rarity[self._rows.get(word, -1)]

    def vector(self, words: Iterable[str]) -> Array:
        """Of length 1, or 0 if no word is known."""
        return unit(self._vectors[[self._rows[word] for word in words if word in self]].sum(axis=0))

    def near(self, seeds: Sequence[str], least: float) -> set[str]:
        """The words that are at least this similar to the seeds' mean."""
        return {
            self._words[row] for row in np.flatnonzero(self._vectors @ self.vector(seeds) > least)
        }


def _thesaurus() -> tuple[dict[str, list[int]], dict[str | int, list[int]]]:
    """The topics that each stem names, and those that each stem or topic is a kind or part of.

    The file is model-written, for no product in particular. A line is a topic's words, or
    `* family/synonym: its kinds`.
    """
    topics: dict[str, list[int]] = {}
    families: dict[str | int, list[int]] = {}
    for number, line in enumerate(_THESAURUS.read_text("utf-8").splitlines()):
        names, _, kinds = line.removeprefix("* ").replace("/", " ").partition(":")
        for key in dict.fromkeys(map(stem, names.split())):
            if not (kinds and key in topics):
                topics.setdefault(key, []).append(number)
        for key in map(stem, kinds.split()):
            families.setdefault(key, []).append(topics[stem(names.split()[0])][0])
    for key, senses in topics.items():
        if len(senses) == 1 and key in families:
            families.setdefault(senses[0], families[key])
    return topics, families


@cache
def meanings() -> Meanings:
    return Meanings()


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    # A stemmer of its own, as threads may not share one.
    return str(Stemmer.Stemmer("english", maxCacheSize=0).stemWord(word))
