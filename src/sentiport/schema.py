"""What a model answers, and what a label file holds."""

from dataclasses import dataclass, field
from html import escape
from os import PathLike
from typing import Literal

Place = str | PathLike[str]
Sentiment = Literal["positive", "neutral", "negative"]
Status = Literal["ok", "empty", "other_language", "too_long"]

# The order of every three-way score in the networks.
SENTIMENTS: tuple[Sentiment, ...] = ("positive", "neutral", "negative")


@dataclass(frozen=True, slots=True)
class Mention:
    """One verdict in a text. An opinion with no aspect word has `start == end`."""

    start: int
    end: int
    aspect: str
    sentiment: Sentiment
    confidence: float
    opinion: str | None = None
    opinion_start: int | None = None
    opinion_end: int | None = None


@dataclass(frozen=True, slots=True)
class Prediction:
    """The answer for one text. `sentiment` is None where the model has no answer."""

    sentiment: Sentiment | None = None
    confidence: float | None = None
    probabilities: dict[Sentiment, float] = field(default_factory=dict)
    mentions: list[Mention] = field(default_factory=list)
    status: Status = "ok"

    def _repr_html_(self) -> str:
        """For notebooks."""
        if self.status != "ok":
            verdict = f"No answer: {self.status.replace('_', ' ')}"
        elif self.sentiment:
            verdict = f"As a whole: <b>{self.sentiment}</b>, confidence {self.confidence or 0:.2f}"
        else:
            verdict = f"Mentions: {len(self.mentions)}"
        rows = [_row("th", "Aspect", "Sentiment", "Opinion", "Confidence")] + [
            _row("td", m.aspect or "(not named)", m.sentiment, m.opinion, f"{m.confidence:.2f}")
            for m in self.mentions
        ]
        table = f"<table>{''.join(rows)}</table>" if self.mentions else ""
        # Without these classes, Jupyter typesets whatever lies between two dollar signs.
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{verdict}</p>{table}</div>'


def _row(tag: str, *cells: str | None) -> str:
    inner = (f'<{tag} style="text-align: left">{escape(cell or "")}</{tag}>' for cell in cells)
    return f"<tr>{''.join(inner)}</tr>"


@dataclass(frozen=True, slots=True)
class AttentionMap:
    """How much a part of a network attended to each word."""

    title: str
    words: list[str]
    weights: list[float]

    def shaded(self) -> list[tuple[str, float, float]]:
        """Each word with its weight, and with that weight as a share of the greatest."""
        top = max(self.weights, default=0) or 1
        return [(word, w, w / top) for word, w in zip(self.words, self.weights, strict=True)]


@dataclass(frozen=True, slots=True)
class Label:
    """A labelled mention, in string indices."""

    start: int
    end: int
    sentiment: Sentiment
    opinion: tuple[int, int] | None = None
    category: str = field(default="", compare=False)  # SemEval's, such as FOOD#QUALITY.


@dataclass(frozen=True, slots=True)
class Example:
    """A labelled text. None means "not labelled"; no mentions at all is an empty tuple."""

    text: str
    sentiment: Sentiment | None = None
    mentions: tuple[Label, ...] | None = None
    # Most data sets never mark opinions without an aspect word, so their absence says nothing.
    implicit_labelled: bool = False
    # Spans whose sentiment is none of ours (SemEval's "conflict"): neither taught nor scored.
    unscored: tuple[tuple[int, int], ...] = ()

    # From an audit workbook. A model remembers these, so that they never measure it.
    audited: bool = False
    weight: float = 1.0  # In scores of whole reviews: how many reviews an audited one stands for.

    @property
    def is_labelled(self) -> bool:
        return self.sentiment is not None or self.mentions is not None
