"""Requests for something new, found by how English asks."""

import re
from collections.abc import Iterator

_PROVIDE = (
    r"(?:add|includ|introduc|bring|provid|offer|implement|enabl|allow|creat|grant|giv)(?:e|ing)?"
    r"(?: back| us| me)?"
)
_ASIDE = r"(?:(?!(?:not|never|stop|no|dont)\b)\w+ ){0,4}?"
_SOON_PROVIDE = rf"{_ASIDE}(?:{_PROVIDE}|make it possible|let us|let me)"
_WAYS_TO_ASK = (
    rf"(?:please|pls|plz|kindly),? {_SOON_PROVIDE}",
    rf"(?:can|could|would|will|why (?:don't|can't)) (?:you|u) {_SOON_PROVIDE}",
    rf"(?:should|needs? to|ought to|consider) {_SOON_PROVIDE}",
    rf"(?:hope|wish|suggest|want|like|love) (?:that )?(?:you|u|they) {_SOON_PROVIDE}",
    r"(?:would|will|could|'d) be (?:\w+ )?(?:better|nice|great|good|perfect|helpful|useful|handy)"
    r" (?:with|if|to have|to see)",
    r"(?:would|'d) (?:love|like) (?:to see|to have|an?|more|some)",
    r"wish (?:it|they|you|there|this|the \w+) (?:had|has|was|were|would|could|came with|offered)",
    r"there should be",
    r"could (?:use|do with) (?:an?|more|some)",
    r"(?<!what )(?<!thing )(?<!all )(?<!that )(?:i|we) (?:\w+ly )?(?:need|want)"
    r"(?! (?:to|it|my|the|them|help|this|that|you|u|one|is|for|from|in|and)\b)",
    r"(?:^|(?<=[.!?] )|(?<=\n))add(?! (?:to|that|in|it)\b)",
)
_ASKING = re.compile(rf"(?i)\b(?:{'|'.join(_WAYS_TO_ASK)}) (?P<wanted>\w[^.,;!?\r\n]{{1,90}})")
_AFTERTHOUGHT = re.compile(r"(?i) (?:so|because|but|and|please|pls|thanks?|as|since|which|that)\b")


def find_requests(text: str) -> Iterator[tuple[int, int]]:
    """The offsets of what each request asks for."""
    for match in _ASKING.finditer(text.replace("’", "'")):
        start, end = match.span("wanted")
        aside = _AFTERTHOUGHT.search(text, start, end)
        wanted = " ".join(text[start : aside.start() if aside else end].split(" ")[:8])
        yield start, start + len(wanted.rstrip())
