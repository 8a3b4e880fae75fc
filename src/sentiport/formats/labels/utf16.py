"""Offsets as a browser counts them, in which most emoji take two places."""

from bisect import bisect_left
from itertools import accumulate


class Utf16:
    def __init__(self, text: str) -> None:
        self._units = list(accumulate((1 + (c > "\uffff") for c in text), initial=0))

    def units(self, index: int) -> int:
        return self._units[index]

    def span(self, start: int, end: int) -> tuple[int, int] | None:
        """As string indices, or None if an end is outside the text or inside a character."""
        first, last = bisect_left(self._units, start), bisect_left(self._units, end)
        exact = self._units[first : first + 1] + self._units[last : last + 1] == [start, end]
        return (first, last) if exact and first <= last else None
