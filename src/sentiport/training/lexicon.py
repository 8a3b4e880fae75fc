"""Opinion words, which label SAL's auxiliary task in both domains."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from sentiport.errors import SentiportError
from sentiport.formats import files
from sentiport.runtime.model import load
from sentiport.text import PUNCTUATION, Words, plain_form

# A longer opinion is a clause, most of whose words carry no verdict.
_LONGEST_OPINION = 3
_LEAST_SHARE = 0.3


def read_lexicon(paths: Iterable[Path]) -> set[str]:
    """The first word of each line. Lines that start with `;` or `#` are comments."""
    lexicon: set[str] = set()
    for path in paths:
        lines = files.decode(files.read_bytes(path), path).splitlines()
        entries = [line.replace(",", " ").split() for line in lines if line[:1] not in ";#"]
        words = {plain_form(fields[0]) for fields in entries if fields} - {PUNCTUATION}
        if not words:
            raise SentiportError(f"{path} holds no words. Give one opinion word a line.")
        lexicon |= words
    return lexicon


def starter_lexicon(texts: Sequence[str]) -> set[str]:
    """The words that the starter often takes for a short opinion in these texts."""
    uses: Counter[str] = Counter()
    as_opinion: Counter[str] = Counter()
    for text, prediction in zip(texts, load().predict(texts, progress=True), strict=True):
        uses.update(Words.of(text).forms())
        for _, opinion in {(m.opinion_start, m.opinion or "") for m in prediction.mentions}:
            words = Words.of(opinion).forms()
            if len(words) <= _LONGEST_OPINION:
                as_opinion.update(words)
    return {word for word, count in as_opinion.items() if count >= _LEAST_SHARE * uses[word]}
