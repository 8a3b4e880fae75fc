"""Words, sentences and windows, with offsets into the text as it was given."""

import html
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise

import regex

_TAG = r"</?(?:br|p|div|span|b|i|u|em|strong|ul|ol|li)(?:\s*/|\s+\w+=[^<>]{0,200})?\s?>"
_LETTER = r"[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}\ufe0f]]"
# Every repeat is bounded, so that one endless word costs linear time. A contraction may follow
# a space, so that pre-tokenised text ("don 't", "do n't") reads like text that people type.
# The first two lines change no result: skipping spaces and taking plain words is ten times faster.
_WORD = regex.compile(
    rf"""(?=\S) (?:
      (?-i:[A-Za-z]{{1,100}}+ (?=[,.]|\ (?![nN]?['’])))
    | (?:{_TAG}|&nbsp;)(*SKIP)(*FAIL)
    | &(?:amp|quot|apos|lt|gt|\#\d{{2,6}}|\#x[0-9a-f]{{2,5}});
    | {_LETTER}{{1,100}} (?:-{_LETTER}{{1,40}}){{0,3}} (?:(?:\ n|\ )?['’](?:t|m|re|ve|ll|d)\b)?
    | ['’]s\b
    | [^\s\p{{C}}] (?:[\p{{M}}\p{{Emoji_Modifier}}]|\u200d\p{{So}}){{0,10}} )""",
    regex.VERBOSE | regex.IGNORECASE | regex.VERSION1,
)
_SENTENCE_END = regex.compile(
    r"""(?<!\b(?:Mr|Mrs|Ms|Dr|St|vs|e\.g|i\.e))[.!?…]["'”’)]{0,2}(?=\s)"""
    r"|[\r\n。！？]|<br\s?/?>|</p>"
)
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"", " ")

PUNCTUATION = "<punct>"

# Words of context on each side of a cut that has to fall inside a sentence.
_OVERLAP = 12
# Without a bound, quoting each mention of a text with no punctuation takes quadratic space.
_QUOTE_REACH = 500


@dataclass(frozen=True, slots=True)
class Words:
    """A text's words and punctuation marks."""

    text: str
    strings: list[str]
    starts: list[int]
    ends: list[int]

    @classmethod
    def of(cls, text: str) -> "Words":
        # By default `regex` hands over the GIL at every match, which slows all threads.
        spans = [match.span() for match in _WORD.finditer(text, concurrent=False)]
        strings = [text[start:end] for start, end in spans]
        return cls(text, strings, [start for start, _ in spans], [end for _, end in spans])

    def __len__(self) -> int:
        return len(self.strings)

    def forms(self) -> list[str]:
        return list(map(plain_form, self.strings))

    def covering(self, start: int, end: int) -> range:
        """The words that share a character with `text[start:end]`."""
        return range(bisect_right(self.ends, start), bisect_left(self.starts, end))

    def offsets(self, words: range) -> tuple[int, int]:
        return self.starts[words[0]], self.ends[words[-1]]

    def sentences(self) -> list[range]:
        cuts = {bisect_left(self.starts, cut) for cut in sentence_cuts(self.text)}
        return [range(first, stop) for first, stop in pairwise(sorted(cuts))]


def sentence_cuts(text: str) -> list[int]:
    """The offsets between sentences, with both ends of the text."""
    ends = _SENTENCE_END.finditer(text, concurrent=False)
    return [0, *(match.end() for match in ends), len(text)]


def sentence_around(text: str, cuts: Sequence[int], start: int, end: int) -> tuple[int, int]:
    """The offsets of the sentence that holds a span or, of an endless one, the part near it."""
    first = max(cuts[bisect_right(cuts, start) - 1], start - _QUOTE_REACH)
    last = min(cuts[bisect_left(cuts, max(end, start + 1))], end + _QUOTE_REACH)
    sentence = text[first:last]
    return last - len(sentence.lstrip()), first + len(sentence.rstrip())


def spelling(word: str) -> str:
    """The form of a word that networks see. Emoji, which most vocabularies lack, are named."""
    word = unicodedata.normalize("NFKC", html.unescape(word)).translate(_PLAIN_QUOTES)
    if word and unicodedata.category(word[0]) == "So":
        return f": {unicodedata.name(word[0], 'symbol').lower()} :"
    return word


@lru_cache(maxsize=100_000)
def plain_form(word: str) -> str:
    """A word as the word-vector networks know it: in lower case, with one symbol for all marks."""
    spelt = spelling(word).lower()
    return spelt if len(spelt) > 1 or spelt.isalnum() else PUNCTUATION


def fingerprint(text: str) -> str:
    """Equal for texts that differ only in case, spacing and punctuation."""
    return "".join(filter(str.isalnum, text.lower())) or text.strip()


@dataclass(frozen=True, slots=True)
class Window:
    """Words that a network reads together, and the part of them that it answers for."""

    seen: range
    owned: range

    @property
    def answers(self) -> slice:
        """Where the owned words lie in the network's output."""
        return slice(self.owned.start - self.seen.start, self.owned.stop - self.seen.start)


def windows(words: Words, sizes: Sequence[int], limit: int, pack: bool = True) -> Iterator[Window]:
    """Cover every word once, in whole sentences whose `sizes` add up to at most `limit`.

    Without `pack`, each sentence is a window. A sentence over the limit is cut, and its parts
    see a few words across each cut.
    """
    total = [0, *accumulate(sizes)]
    fits = pack and total[-1] <= limit
    stops = [len(words)] if fits else [sentence.stop for sentence in words.sentences()]
    first = context = 0
    while first < len(words):
        reach = bisect_right(total, total[first - context] + limit) - 1
        if reach <= first:  # The context left no room.
            context = 0
            reach = max(first + 1, bisect_right(total, total[first] + limit) - 1)
        within_reach = stops[bisect_right(stops, first) : bisect_right(stops, reach)]
        if within_reach:
            stop = reach = within_reach[-1 if pack else 0]
        else:
            stop = reach - min(_OVERLAP, (reach - first) // 3)
        yield Window(range(first - context, reach), range(first, stop))
        first, context = stop, reach - stop
