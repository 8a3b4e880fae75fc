"""Words as an encoder's token ids, the same in training and prediction."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain

from tokenizers import Tokenizer

from sentiport.text import Window, Words, spelling, windows

# Attention is quadratic, and a verdict rarely needs more context than this.
WINDOW_TOKENS = 128
_MOST_PIECES_OF_A_WORD = 48


@dataclass(frozen=True, slots=True)
class Row:
    """One window as the encoder's input."""

    window: Window
    token_ids: list[int]
    word_starts: list[int]  # Where each word's first piece is in `token_ids`.


class Splitter:
    """Tokenises word by word, so offsets never depend on a tokenizer's own."""

    def __init__(self, tokenizer_json: str) -> None:
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._pieces = lru_cache(maxsize=100_000)(self._split_word)
        framed = self._tokenizer.encode("a")
        content = [i for i, special in enumerate(framed.special_tokens_mask) if not special]
        self._opening, self._closing = framed.ids[: content[0]], framed.ids[content[-1] + 1 :]

    def rows(self, words: Words) -> list[Row]:
        pieces = [self._pieces(word) for word in words.strings]
        sizes = [len(ids) for ids in pieces]
        limit = WINDOW_TOKENS - len(self._opening) - len(self._closing)
        rows = []
        for window in windows(words, sizes, limit):
            first, stop = window.seen.start, window.seen.stop
            token_ids = [*self._opening, *chain.from_iterable(pieces[first:stop]), *self._closing]
            word_starts = list(accumulate(sizes[first : stop - 1], initial=len(self._opening)))
            rows.append(Row(window, token_ids, word_starts))
        return rows

    def _split_word(self, word: str) -> list[int]:
        # The space tells byte-level tokenizers that a word begins. A word that the tokenizer
        # erases (a lone accent) still needs a position of its own.
        encode = self._tokenizer.encode
        ids: list[int] = encode(" " + spelling(word), add_special_tokens=False).ids
        return ids[:_MOST_PIECES_OF_A_WORD] or encode(" -", add_special_tokens=False).ids
