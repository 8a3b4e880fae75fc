"""Which language a text is in, by the Compact Language Detector 2."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable

import pycld2
import regex

ADVICE = (
    "For other languages, make a multilingual model: sentiport adapt FILE --labels LABELS "
    "--encoder sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 --out MODEL"
)

# Links, handles and HTML are in no language, and a lone letter may be part of a drawn face.
# Words are bounded, because normalising a run of accents takes quadratic time.
_WORD = regex.compile(
    r"(?:https?://\S*|www\.\S*|@\w+|</?\w[^<>]{0,200}>|&\w{2,8};)(*SKIP)(*FAIL)"
    r"|\p{L}[\p{L}\p{M}'’]{1,100}"
)
_OTHER_SCRIPT = regex.compile(r"(?:[^\P{L}\p{Latin}]\p{M}*)+")
# In the Latin script, a word or two may as well be a name, a dish or slang.
_FEWEST_WORDS = 3
# The detector takes many a short French or Spanish sentence for English, but not the reverse.
_FEWEST_WORDS_WITHOUT_ENGLISH = 12
# The detector goes by letters, so a dish's name can outweigh the English around it. These words
# and endings are common in English reviews, and rare in other languages'.
_ENGLISH = regex.compile(
    r"""\b(?: the|and|with|were|their|they|this|that|not|but|very|really|ever|try|would|had
    |good|great|best|better|nice|love|superb|amazing|awesome|fantastic|authentic|fresh|cold|dry
    |bad|worst|awful|poor|mediocre|bland|stale|rude|slow|cheap|expensive|gross|disappointing
    |[a-z]{2,}(?:[^aeo\W]ed|ly|ful|less|ious|[gmpst]y) )\b""",
    regex.VERBOSE,
)
_CLEAR_PERCENT = 80
_REAL_SHARE = 0.05

# From the detector's codes to ISO 639-1. That leaves out Scots and Pig Latin, for which it takes
# some English. Norwegian's two written forms count as one language, and so do Chinese's.
_DETECTED = {code for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES}
_ISO = {code: code for code in _DETECTED if len(code) == 2}
_ISO |= {"iw": "he", "jw": "jv", "nn": "no", "zh-Hant": "zh"}
_HINTS = {"he": "iw", "jv": "jw"}
CODES = frozenset(_ISO.values())


def is_other_language(text: str, known: Collection[str]) -> bool:
    """Whether the text is clearly in none of the `known` languages, which are among `CODES`."""
    fewest = _FEWEST_WORDS if "en" in known else _FEWEST_WORDS_WITHOUT_ENGLISH
    if not known or not (prose := _prose(text, fewest)):
        return False
    # Each known language gets the benefit of the doubt in turn.
    clear = all(
        sum(percent for code, percent in _percents(prose, hint).items() if code not in known)
        >= _CLEAR_PERCENT
        for hint in known
    )
    return clear and not ("en" in known and len(_ENGLISH.findall(prose)) >= len(prose.split()) / 6)


def languages_of(texts: Iterable[str]) -> list[str]:
    """The languages, commonest first, of at least 5% of the texts that are long enough to tell."""
    found = (_percents(_prose(text, _FEWEST_WORDS)) for text in texts)
    counts = Counter(code for percents in found for code, _ in percents.most_common(1))
    return [code for code, count in counts.most_common() if count >= _REAL_SHARE * counts.total()]


def _prose(text: str, fewest_words: int) -> str:
    """The words that tell the text's language, or nothing if they are too few."""
    prose = unicodedata.normalize("NFKC", " ".join(_WORD.findall(text, concurrent=False))).lower()
    words = prose.split()
    # Amid another script, Latin letters mostly spell brands.
    other = [] if prose.isascii() else _OTHER_SCRIPT.findall(prose)
    if sum(map(len, other)) > sum(map(len, words)) / 2:
        return " ".join(other)
    return prose if len(set(words)) >= fewest_words else ""


def _percents(prose: str, hint: str | None = None) -> Counter[str]:
    """How much of the prose is in each language. With a hint, short prose gets a verdict too."""
    options = {"hintLanguage": _HINTS.get(hint, hint), "bestEffort": True} if hint else {}
    reliable, _, languages = pycld2.detect(prose, isPlainText=True, **options)
    percents: Counter[str] = Counter()
    for _, code, percent, _ in languages:
        if reliable and code in _ISO:
            percents[_ISO[code]] += percent
    return percents
