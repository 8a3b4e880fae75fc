"""Which words of one file's reviews carry a topic, and which name the product or a person."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cache

from sentiport.text import Words
from sentiport.themes import english
from sentiport.themes.meanings import meanings, stem

SAMPLE_CHARACTERS = 1_500_000
_MOST_PHRASES = 150_000
_JOBS = english.TITLES | english.ROLES
_PARTICLES = ("in", "into", "up", "out", "off")
_WEB_ADDRESS = re.compile(r"\b[\w-]+[. ](?:com|net|org|io)\b")
# One thing, and not the "service" of a restaurant or the "care" of a clinic.
_CUSTOMER_SERVICE = re.compile(r"\bcustomers? (?:services?|care|support)\b")
_WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*|[.!?\n]")


class Lexicon:
    def __init__(self, sample: Sequence[str]) -> None:
        """From distinct texts."""
        uses, reviews, after_this, named, introduced = (Counter[str]() for _ in range(5))
        for text in sample:
            typed = _WORD.findall(re.sub(r"(?i)\b(mrs?|ms|dr)\.", r"\1 ", text))
            lower = [word.lower() for word in typed]
            uses.update(lower)
            reviews.update(set(lower))
            for before, word, as_typed in zip(lower, lower[1:], typed[1:], strict=False):
                if before == "this":
                    after_this[word] += 1
                elif before in english.TITLES or (before in english.ROLES and as_typed.istitle()):
                    introduced[word] += 1
                if as_typed.istitle() and before not in ".!?\n":
                    named[word] += 1

        def is_proper(word: str) -> bool:
            return word not in meanings() or named[word] >= 0.5 * uses[word]

        # "This app" and "this place" are the whole product; nobody writes "this battery life".
        wholes = {w for w, count in after_this.items() if count >= max(5, 0.08 * uses[w])}
        self._people = {
            word
            for word in uses
            if word.isalpha()
            and is_proper(word)
            and (introduced[word] >= 0.04 * uses[word] or word in _given_names())
        }
        brands = [
            word
            for word, count in reviews.items()
            if count >= max(5, 0.03 * len(sample)) and is_proper(word) and word not in self._people
        ]
        unknown = [word for word in uses if word not in meanings()]
        spellings = {x for brand in brands for x in get_close_matches(brand, unknown, 50, 0.7)}
        self._people -= spellings
        # However often people write "this update" or "Bluetooth", it is a topic.
        names = set(map(stem, [*wholes, *brands, *spellings])) - meanings().topics.keys()
        self._empty = _empty_stems() | names
        self._content: dict[str, list[str]] = {}

    def content(self, phrase: str) -> list[str]:
        """The phrase's words that could name a topic."""
        if phrase not in self._content:
            if len(self._content) > _MOST_PHRASES:
                self._content.clear()
            plain = _CUSTOMER_SERVICE.sub("support", _WEB_ADDRESS.sub("", phrase))
            forms = _closed_up(Words.of(plain).forms())
            self._content[phrase] = [w for w in forms if w[0].isalpha() and not self._is_empty(w)]
        return self._content[phrase]

    def person(self, phrase: str) -> str | None:
        """The person that an aspect names, as in "Rubel" or "our waiter Mike"."""
        words = [word for word in self.content(phrase) if word not in _JOBS]
        return words[0].title() if 0 < len(words) <= 2 and words[0] in self._people else None

    def _is_empty(self, word: str) -> bool:
        return len(word) < 2 or (stem(word) in self._empty and word not in english.NOUNS)


def _closed_up(forms: Sequence[str]) -> list[str]:
    """With "logging in" as "login" and "check-in" as "checkin", where those are known topics."""
    words: list[str] = []
    for word in (part for form in forms for part in form.split("-") if part):
        joined = stem(words[-1]) + word.replace("into", "in") if words else ""
        if word in _PARTICLES and stem(joined) in meanings().topics:
            words[-1] = joined
        else:
            words.append(word)
    return words


@cache
def _empty_stems() -> set[str]:
    praise = meanings().near(["good", "great", "excellent", "amazing", "wonderful", "nice"], 0.64)
    blame = meanings().near(["bad", "terrible", "awful", "horrible", "useless", "rubbish"], 0.62)
    return set(map(stem, [*english.FILLERS, *english.VERDICTS, *english.WHOLES, *praise, *blame]))


@cache
def _given_names() -> set[str]:
    women = ["sarah", "emily", "lisa", "maria", "amanda", "jessica", "anna", "priya"]
    men = ["mike", "john", "dave", "kevin", "jason", "brian", "carlos", "ahmed"]
    return meanings().near(women, 0.45) | meanings().near(men, 0.45)
