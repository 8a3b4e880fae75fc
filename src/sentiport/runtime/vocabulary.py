"""Words as rows of a table of word vectors."""

from collections.abc import Iterable, Sequence

VOCABULARY = "vocabulary.json"
UNKNOWN = 0


class Vocabulary:
    """Row 0 stands for every other word, and `words[i]` has row i + 1."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self._rows = {word: row for row, word in enumerate(words, start=1)}

    def ids(self, forms: Iterable[str]) -> list[int]:
        return [self._rows.get(form, UNKNOWN) for form in forms]
