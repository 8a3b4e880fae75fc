"""`adapt --method auto` as a user meets it: what is held out, how long it takes, what it gained."""

import hashlib
import logging
import math
import random
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from sentiport import folders, language
from sentiport.bundle import Bundle
from sentiport.errors import SentiportError
from sentiport.runtime.model import Model, load
from sentiport.schema import Example
from sentiport.text import fingerprint
from sentiport.training import auto, loop
from sentiport.training.card import card_of
from sentiport.training.encoder import configuration, languages_for, shown_name
from sentiport.training.evidence import Evidence
from sentiport.training.export import layer_weights
from sentiport.training.selection import check_teachable, hold_out
from sentiport.version import __version__

log = logging.getLogger(__name__)

FEWEST_TEXTS = 30
_FEWEST_TO_HOLD_OUT = 50
_WORDS_COMPARED, _WORDS_SCORED = 60_000, 100_000
# How many points a held-out score may fall. From a plain encoder, the labels' own domain is
# expected to give something up to the target.
_STARTER_TOLERANCE, _ENCODER_TOLERANCE = 1.0, 15.0


def adapt_auto(
    labels: Sequence[Example],
    texts: Sequence[Example],
    encoder: str | None,
    seed: int,
    work: Path | None,
) -> Model:
    """`texts` have a sentiment where a rating gave one. Checkpoints go in `work`, if given."""
    starter = None if encoder else load()
    known = starter.languages if starter else languages_for(labels, encoder)
    texts = _in_languages(texts, known)
    if len(texts) < FEWEST_TEXTS:
        raise SentiportError(
            f"Adapting needs at least {FEWEST_TEXTS} different texts, and there are {len(texts)}. "
            "Give more reviews, or use the starter model as it is."
        )
    job, held_out = _job(labels, texts, seed)
    if encoder:
        check_teachable(job.labelled)
    if work:
        files = sorted(path.stat().st_mtime for path in Path(encoder).glob("*")) if encoder else ()
        inputs = (__version__, starter.bundle.id if starter else encoder, files, job[:-1])
        key = hashlib.sha256(ascii(inputs).encode()).hexdigest()[:16]
        job = job._replace(checkpoints=lambda name: work / f"{folders.WORKING}fit-{name}-{key}")
    seconds = _expected_seconds(job, starter.bundle if starter else str(encoder))
    log.info("This should take about %d min.", math.ceil(seconds / 60))

    before, after = (
        auto.from_starter(starter.bundle, job) if starter else auto.from_encoder(str(encoder), job)
    )
    compared = [e.text for e in auto.within(texts, _WORDS_COMPARED, random.Random(seed))]
    evidence = Evidence.gather(Model(before), Model(after), compared, held_out)
    if harm := evidence.harm(_STARTER_TOLERANCE if starter else _ENCODER_TOLERANCE):
        start = "the starter model" if starter else "the encoder fitted to the labels alone"
        findings = [f"Adapting did harm: {harm}. So this is {start}, unchanged."]
    else:
        findings = list(evidence.lines())
    log.info("\n%s\n", "\n".join(findings))
    facts = {
        "Started from": shown_name(encoder) if encoder else "the starter model",
        "Target texts to draw on": f"{len(texts):,}",
        "Of them with a rating": f"{sum(example.is_labelled for example in texts):,}",
        "Labelled texts": f"{len(labels):,}",
        "Seed": seed,
    }
    kept = before if harm else after
    settings = kept.settings | {"languages": known}
    return Model(replace(kept, settings=settings, card=card_of(kept, facts, findings)))


def _in_languages(texts: Sequence[Example], known: Sequence[str]) -> list[Example]:
    readable = [e for e in texts if not language.is_other_language(e.text, known)]
    if len(readable) < len(texts) / 2:
        raise SentiportError(
            f"Most of the texts are not in the model's language ({', '.join(known)}). "
            + language.ADVICE
        )
    if len(readable) < len(texts):
        log.info("Leaving out %d texts in other languages.", len(texts) - len(readable))
    return readable


def _job(
    labels: Sequence[Example], texts: Sequence[Example], seed: int
) -> tuple[auto.Job, dict[str, list[Example]]]:
    """The work, and the labels and ratings that are kept out of it, with every copy of a text."""
    held_out = {}
    for name, examples in {"labelled texts": labels, "rated texts": texts}.items():
        count = len({fingerprint(example.text) for example in examples if example.is_labelled})
        if count >= _FEWEST_TO_HOLD_OUT:
            held_out[name] = hold_out(examples, seed, parts=5 if count < 1000 else 10)[1]
    barred = {fingerprint(example.text) for examples in held_out.values() for example in examples}
    # A person's label says more than the rating beside it.
    checked = {fingerprint(example.text) for example in labels if example.is_labelled}
    if rated := held_out.pop("rated texts", None):
        barred -= checked - {fingerprint(e.text) for e in held_out.get("labelled texts", ())}
        held_out["rated texts"] = [e for e in rated if fingerprint(e.text) not in checked]
    taught = [e for e in labels if e.is_labelled and fingerprint(e.text) not in barred]
    target = [
        Example(example.text) if key in checked else example
        for example in texts
        if (key := fingerprint(example.text)) not in barred
    ]
    job = auto.Job(taught, held_out.get("labelled texts", []), target or texts, seed)
    rng = random.Random(seed)
    return job, {n: auto.within(e, _WORDS_SCORED, rng) for n, e in held_out.items() if e and target}


def _expected_seconds(job: auto.Job, origin: Bundle | str) -> float:
    """From the arithmetic that the budgets allow, and how fast this machine multiplies."""
    budget = job.settings
    spans = [example for example in job.labelled if example.mentions is not None]
    labelled, tagged, target = (
        auto.length(x[:500]) * len(x) / max(1, len(x[:500]))
        for x in (job.labelled, spans, job.texts)
    )
    if isinstance(origin, str):  # A plain encoder's name.
        config = configuration(origin, trimmed=True)
        weights = 12 * config.num_hidden_layers * config.hidden_size**2
        trained = 2 * min(tagged, budget.source_words) + min(tagged, budget.swapped_words)
        judges = any(example.sentiment for example in (*job.labelled, *job.texts))
        read = judges * sum(min(words, budget.review_words) for words in (labelled, target))
    else:
        weights, read = layer_weights(origin), min(target, budget.starter_words)
        trained = read + min(labelled * 8, budget.source_words)
    read += 3 * min(target, _WORDS_COMPARED)

    device = loop.best_device()
    square = torch.ones(768, 768, device=device)
    times = []
    with loop.mixed_precision(device):
        for _ in range(6):
            start = time.perf_counter()
            (square @ square)[0, 0].item()
            times.append(time.perf_counter() - start)
    per_second = 2 * 768**3 / min(times)
    # A word is about 1.25 tokens, and a network runs at about half the speed of a bare product.
    return float(20 + 1.25 * weights * (6 * trained + 1.5 * read) / (per_second / 2))
