"""The default adaptation, in two routes: from the starter model, or from a plain encoder."""

import logging
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import accumulate, takewhile
from pathlib import Path
from typing import NamedTuple

import regex
import torch

from sentiport import metrics
from sentiport.bundle import Bundle
from sentiport.runtime.decoding import Decoder
from sentiport.runtime.encoder import EncoderPredictor
from sentiport.schema import Example
from sentiport.text import Words
from sentiport.training import swapping, verdicts
from sentiport.training.calibration import calibrated
from sentiport.training.distillation import taught
from sentiport.training.encoder import Encoder, Schedule
from sentiport.training.export import export_encoder, recover_encoder, round_by_chance
from sentiport.training.states import review_states
from sentiport.training.targets import targets_of

log = logging.getLogger(__name__)

# Where a named fit keeps its checkpoint, if anywhere.
Checkpoints = Callable[[str], Path | None]
_LOWEST_RATE = 0.01
_EMOJI = regex.compile(r"\p{So}")


@dataclass(frozen=True)
class AutoSettings:
    """Budgets are in words, so that a seed gives the same model however long a step takes."""

    source_words: int = 200_000
    mined_words: int = 30_000
    swapped_words: int = 32_000
    review_words: int = 1_200_000
    starter_words: int = 250_000
    # Aspects a word. A model misses many in a new domain, so terms are mined past its own doubt.
    mining_rate: float | None = 0.06
    highest_rate: float | None = 0.07
    decoys: bool = True


class Job(NamedTuple):
    labelled: Sequence[Example]
    held_out: Sequence[Example]
    texts: Sequence[Example]  # The target's. One has a sentiment only if its rating gave it.
    seed: int = 0
    settings: AutoSettings = AutoSettings()
    checkpoints: Checkpoints = dict[str, Path]().get


class Adapted(NamedTuple):
    before: Bundle
    after: Bundle


def from_starter(starter: Bundle, job: Job) -> Adapted:
    """Teach the starter its own reading of the target, with ratings, labels and swapped terms.

    Its own reading, of masked text, keeps what the new lessons do not speak of.
    """
    rng = random.Random(job.seed)
    decoder = Decoder(**starter.settings["decoder"])
    torch.manual_seed(job.seed)
    encoder = recover_encoder(starter)
    texts = within(job.texts, job.settings.starter_words, rng)
    words = [Words.of(example.text) for example in texts]
    readings = encoder.read(words)
    stars = [
        verdicts.believable(example.sentiment, reading.review_probabilities())
        for example, reading in zip(texts, readings, strict=True)
    ]
    if doubted := sum(e.sentiment != star for e, star in zip(texts, stars, strict=True)):
        log.info("Leaving out %d ratings that their texts plainly contradict.", doubted)
    known = (targets_of(Example(e.text, star)) for e, star in zip(texts, stars, strict=True))
    targets = list(map(taught, known, readings))

    labelled = within(job.labelled, job.settings.source_words, rng)
    # A few labels are repeated, or the texts would drown them.
    repeats = min(8, max(1, 60_000 // max(1, length(labelled))))
    targets += [targets_of(example) for example in labelled] * repeats
    sentences = swapping.swapped(labelled, swapping.mined_terms(decoder, words, readings), rng)
    targets += map(targets_of, within(sentences, job.settings.swapped_words, rng))

    schedule = Schedule(
        epochs=1, learning_rate=1e-4 if labelled or any(stars) else 3e-5, masking=0.1
    )
    encoder.fit(targets, (), schedule, job.seed, job.checkpoints("starter"))
    round_by_chance(encoder, job.seed)
    after = export_encoder(encoder, decoder)
    return Adapted(starter, replace(after, settings=starter.settings))


def from_encoder(name: str, job: Job) -> Adapted:
    """The encoder fitted to the labels alone, and then adapted to the target."""
    encoder, decoder = fit_source(name, job)
    before = after = export_encoder(encoder, decoder)
    if decoder.aspects:
        before = calibrated(before, [e for e in job.held_out if e.mentions is not None])
        after = _adapt_aspects(encoder, Decoder(**before.settings["decoder"]), job)
    return _with_verdicts(before, after, job)


def fit_source(name: str, job: Job) -> tuple[Encoder, Decoder]:
    """The encoder, fitted to the labelled aspects if there are any. No target plays a part."""
    torch.manual_seed(job.seed)
    encoder = Encoder.pretrained(name, trimmed=True)
    spans = _spans_only(job.labelled)
    if not any(map(metrics.gold_spans, spans)):
        return encoder, Decoder(reviews=False, aspects=False, opinions=False, implicit=False)
    if length(spans) > job.settings.source_words:
        spans = within(spans, job.settings.source_words, random.Random(job.seed))
    schedule = _schedule(encoder, epochs=min(max(60_000 // length(spans), 2), 12))
    targets = [targets_of(example) for example in spans]
    return encoder, encoder.fit(targets, (), schedule, job.seed, job.checkpoints("source"))


def _adapt_aspects(encoder: Encoder, decoder: Decoder, job: Job) -> Bundle:
    rng, settings = random.Random(job.seed), job.settings
    torch.manual_seed(job.seed)
    words = [Words.of(e.text) for e in within(job.texts, settings.mined_words, rng)]
    readings = encoder.read(words)
    miner = decoder
    if settings.mining_rate:
        # Text that is mostly story has fewer aspects than the usual rate, however they are sought.
        rate = min(settings.mining_rate, 3 * swapping.aspect_rate(readings, decoder.span_threshold))
        miner = swapping.at_rate(decoder, readings, max(rate, _LOWEST_RATE))
    terms = swapping.mined_terms(miner, words, readings)

    spans = _spans_only(job.labelled)
    sentences = within(
        swapping.swapped(spans, terms, rng, settings.decoys), settings.swapped_words, rng
    )
    if sentences:
        schedule = _schedule(encoder, epochs=1, pace=0.6)
        targets = [targets_of(example) for example in sentences]
        encoder.fit(targets, (), schedule, job.seed, job.checkpoints("target"))
        # What was calibrated belonged to the earlier weights.
        decoder = replace(decoder, span_threshold=0.5, mention_slope=1.0, mention_bias=0.0)
    bundle = export_encoder(encoder, decoder)
    if settings.highest_rate:
        readings = list(map(EncoderPredictor(bundle).read, words[: len(words) // 2 + 1]))
        # Very short texts are denser, so each may have one aspect.
        highest = max(settings.highest_rate, len(words) / sum(map(len, words)))
        if swapping.aspect_rate(readings, decoder.span_threshold) > highest:
            decoder = swapping.at_rate(decoder, readings, highest)
    return replace(bundle, settings=bundle.settings | {"decoder": asdict(decoder)})


def _with_verdicts(before: Bundle, after: Bundle, job: Job) -> Adapted:
    rng = random.Random(job.seed)
    # Labels teach if they tell sentiments apart; failing that, the target's ratings do.
    pools = ([e for e in pool if e.sentiment] for pool in (job.labelled, job.texts))
    judged = next((pool for pool in pools if len({e.sentiment for e in pool}) > 1), None)
    if not judged:
        return Adapted(before, after)
    source, target = (within(x, job.settings.review_words, rng) for x in (judged, job.texts))
    labels = [example.sentiment for example in source if example.sentiment]
    source_words, target_words = ([Words.of(e.text) for e in x] for x in (source, target))

    states = review_states(after, source_words)
    head = verdicts.fit_head(states, labels)
    first = (
        head if before is after else verdicts.fit_head(review_states(before, source_words), labels)
    )
    rated = [example.sentiment for example in target]
    head = verdicts.self_trained(head, states, labels, review_states(after, target_words), rated)
    return Adapted(first.put_in(before), head.put_in(after))


def within(examples: Sequence[Example], words: int, rng: random.Random) -> list[Example]:
    """A random part of the examples that has about this many words, or all of them."""
    shuffled = rng.sample(list(examples), len(examples))
    before = accumulate((length([example]) for example in shuffled), initial=0)
    fitting = zip(takewhile(lambda total: total < words, before), shuffled, strict=False)
    return [example for _, example in fitting if Words.of(example.text)]


def length(examples: Iterable[Example]) -> int:
    """In words. An emoji is spelt out for the network, and costs as much as several."""
    return sum(len(Words.of(e.text)) + 6 * len(_EMOJI.findall(e.text)) for e in examples)


def _spans_only(examples: Sequence[Example]) -> list[Example]:
    return [replace(e, sentiment=None) for e in examples if e.mentions is not None]


def _schedule(encoder: Encoder, epochs: int, pace: float = 1.0) -> Schedule:
    """Wider encoders need smaller steps. Frozen lower layers save a third of the time."""
    rate = min(2e-4 * 384 / encoder.network.backbone.config.hidden_size, 2e-3)
    return Schedule(epochs, pace * rate, batch_tokens=512, frozen=0.4)
