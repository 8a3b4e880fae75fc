"""What an adaptation changed, and whether it did harm."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sentiport import metrics
from sentiport.runtime.model import Model
from sentiport.schema import Example, Prediction
from sentiport.text import Words

_RECALL = "negative_recall"
_EXAMPLES, _TERMS = 4, 15
# Fewer answers of a kind than this can vanish by chance.
_FEWEST_COUNTED = 6


class Change(NamedTuple):
    source: str
    texts: int
    metric: str
    before: float
    after: float
    slack: float = 0.0  # How far the score can move when one text changes sides.


@dataclass(frozen=True)
class Evidence:
    texts: Sequence[str]
    before: Sequence[Prediction]
    after: Sequence[Prediction]
    scores: Sequence[Change]

    @classmethod
    def gather(
        cls,
        before: Model,
        after: Model,
        texts: Sequence[str],
        held_out: Mapping[str, Sequence[Example]],
    ) -> "Evidence":
        scores = [
            change
            for source, examples in held_out.items()
            for change in _changes(source, examples, before, after)
        ]
        return cls(texts, before.predict(texts), after.predict(texts), scores)

    def harm(self, tolerance: float) -> str | None:
        """Why the adapted model should not be used. Scores may fall by `tolerance` points."""
        old, new = _counts(self.before), _counts(self.after)
        words = sum(len(Words.of(text)) for text in self.texts)
        for kind in sorted(old | new):
            room = 0.1 * (words if "aspects" in kind else len(self.texts))
            vanished = old[kind] >= _FEWEST_COUNTED and new[kind] < old[kind] / 3
            if vanished or new[kind] > 3 * old[kind] + max(room, _FEWEST_COUNTED):
                return f"{kind} in {len(self.texts):,} texts went from {old[kind]} to {new[kind]}"
        for source, _, metric, before, after, slack in self.scores:
            # A rare class is scored on few texts, and trading a little of it can be right.
            allowed = {"accuracy": tolerance, "ads_f1": tolerance, _RECALL: max(tolerance, 5)}
            if metric in allowed and before - after > max(allowed[metric], 1.01 * slack):
                return f"{metric} on the held-out {source} fell from {before:.1f} to {after:.1f}"
        return None

    def lines(self) -> Iterator[str]:
        """Markdown that also reads well in a terminal. Users' words stand in indented blocks."""
        if self.scores:
            yield from ("Scores in percent, on texts that were held out of training:", "")
        else:
            yield "The gain is unmeasured: there were too few labels or ratings to hold any out."
        for source, texts, metric, before, after, _ in self.scores:
            yield f"- {metric} on {texts:,} {source}: {before:.1f} before, {after:.1f} after"

        old, new = _terms(self.before), _terms(self.after)
        if learnt := [term for term, _ in new.most_common() if term not in old][:_TERMS]:
            yield from ("", "Terms learnt:", "", _quoted(", ".join(learnt), 300))
        changed = [
            (text, *answers)
            for text, *both in zip(self.texts, self.before, self.after, strict=True)
            if len(set(answers := list(map(_summary, both)))) > 1
        ]
        yield from ("", f"The answer changed for {len(changed):,} of {len(self.texts):,} texts.")
        # The shortest texts that still say something are the quickest to check.
        for text, was, now in sorted(changed, key=lambda c: abs(len(c[0]) - 80))[:_EXAMPLES]:
            yield from ("", *map(_quoted, (text, f"before: {was}", f"after: {now}")))


def _changes(source: str, examples: Sequence[Example], *models: Model) -> Iterator[Change]:
    """Scores for the answers that the models give, on all the texts and on the negative ones."""
    answers = [model.predict(example.text for example in examples) for model in models]
    given = {"ad_f1": "ad_f1", "ads_f1": "ads_f1"} if models[0].finds_aspects else {}
    negative = [row for row, example in enumerate(examples) if example.sentiment == "negative"]
    parts = [(list(range(len(examples))), given)]
    if models[0].judges_reviews:
        given |= {"accuracy": "accuracy", "macro_f1": "macro_f1"}
        parts.append((negative, {"accuracy": _RECALL}))
    for rows, names in parts:
        own = [examples[row] for row in rows]
        old, new = (metrics.score(own, [said[row] for row in rows]) for said in answers)
        weights = [example.weight for example in own]
        for metric in (metric for metric in names if metric in old):
            slack = 100 * max(weights) / sum(weights)
            yield Change(source, len(own), names[metric], old[metric], new[metric], slack)


def _counts(answers: Sequence[Prediction]) -> Counter[str]:
    counts = Counter(f"{a.sentiment} reviews" for a in answers if a.sentiment)
    del counts["neutral reviews"]  # Many labels have none, and that is theirs to teach.
    polarities = [m.sentiment for answer in answers for m in answer.mentions if m.aspect]
    return counts + Counter(
        {"aspects": len(polarities), "negative aspects": polarities.count("negative")}
    )


def _terms(answers: Sequence[Prediction]) -> Counter[str]:
    return Counter(m.aspect.lower() for answer in answers for m in answer.mentions if m.aspect)


def _summary(answer: Prediction) -> str:
    aspects = [f"{m.aspect} ({m.sentiment})" for m in answer.mentions if m.aspect]
    return "; ".join(filter(None, (answer.sentiment, ", ".join(aspects)))) or "nothing"


def _quoted(text: str, width: int = 160) -> str:
    printable = "".join(c if c.isprintable() else " " for c in text)
    return "    " + textwrap.shorten(printable, width)
