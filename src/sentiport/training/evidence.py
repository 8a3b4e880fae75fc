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

_EXAMPLES, _TERMS = 4, 15
# Fewer answers of a kind than this can vanish by chance.
_FEWEST_COUNTED = 6


class Change(NamedTuple):
    source: str
    texts: int
    metric: str
    before: float
    after: float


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
        scores = []
        for name, examples in held_out.items():
            old, new = (
                metrics.score(examples, model.predict(example.text for example in examples))
                for model in (before, after)
            )
            scores += [Change(name, len(examples), m, old[m], new[m]) for m in old]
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
        for source, texts, metric, before, after in self.scores:
            # One text that changes sides is no evidence.
            if metric in ("accuracy", "ads_f1") and before - after > max(tolerance, 101 / texts):
                return f"{metric} on the held-out {source} fell from {before:.1f} to {after:.1f}"
        return None

    def lines(self) -> Iterator[str]:
        """Markdown that also reads well in a terminal. Users' words stand in indented blocks."""
        if self.scores:
            yield from ("Scores in percent, on texts that were held out of training:", "")
        else:
            yield "The gain is unmeasured: there were too few labels or ratings to hold any out."
        for source, texts, metric, before, after in self.scores:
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
