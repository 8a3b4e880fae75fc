"""TDAN's recipe: sentiment on the source, against a domain classifier on both domains."""

import json
import logging
import math
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from sentiport.bundle import NETWORK, Bundle
from sentiport.errors import SentiportError
from sentiport.runtime.model import Model
from sentiport.runtime.tdan import LONGEST_REVIEW, SPECIFIC_TOKEN, TdanPredictor, TdanReading
from sentiport.runtime.vocabulary import VOCABULARY, Vocabulary
from sentiport.schema import Example
from sentiport.text import Words
from sentiport.topics import SOURCE, TARGET
from sentiport.training import loop
from sentiport.training.adversary import adversarial_loss, paired_batches
from sentiport.training.card import resource_facts, with_card
from sentiport.training.export import to_onnx
from sentiport.training.networks.tdan import TdanNetwork, TdanShape
from sentiport.training.selection import FEWEST_TEXTS, hold_out
from sentiport.training.topic_fitting import fit_topics
from sentiport.training.vectors import WordVectors, read_vectors, starter_vectors

log = logging.getLogger(__name__)

# Picks the domain-specific words of a text of the SOURCE or the TARGET.
WordSource = Callable[[Words, int], list[str]]
_HALF_BATCH = 20
_CHECKS = 4


@dataclass(frozen=True)
class TdanSettings:
    shape: TdanShape = field(default_factory=TdanShape)
    adversary: bool = True
    learning_rate: float = 1.5e-3
    steps: int = 480


PRESETS = {
    "compact": TdanSettings(),
    "paper": TdanSettings(TdanShape(300, 6, 3, dropout=0.25), learning_rate=2e-4, steps=480),
}


@dataclass(frozen=True)
class Review:
    word_ids: Tensor
    specific_ids: Tensor
    negative: bool

    def __len__(self) -> int:
        return len(self.word_ids)


def adaptation_rate(epoch: int) -> float:
    """The paper's schedule, which is written for 50 epochs."""
    return min(2 / (1 + math.exp(-10 * epoch / 50)) - 1, 0.1)


def adapt_tdan(
    source: Sequence[Example],
    target: Sequence[str],
    vector_file: Path | None,
    preset: str,
    steps: int | None,
    seed: int,
) -> Model:
    """TDAN on a user's files."""
    if preset not in PRESETS:
        raise SentiportError(f"--preset cannot be {preset!r}. Choose from: {', '.join(PRESETS)}.")
    clear = [
        Example(e.text, e.sentiment) for e in source if e.sentiment in ("positive", "negative")
    ]
    if len({example.sentiment for example in clear}) < 2:
        raise SentiportError("TDAN needs both positive and negative reviews in --labels.")
    if len(target) < FEWEST_TEXTS:
        raise SentiportError(
            f"TDAN needs at least {FEWEST_TEXTS} different reviews to adapt to, not {len(target)}."
        )
    if len(clear) < len(source):
        log.info("Leaving out %d reviews, neither positive nor negative.", len(source) - len(clear))
    taught, held_out = hold_out(clear, seed)
    texts = [*(example.text for example in clear), *target]
    vectors = read_vectors(vector_file) if vector_file else starter_vectors(texts)
    # A few reviews are learnt by heart long before the usual number of steps.
    settings = replace(
        PRESETS[preset], steps=steps or min(PRESETS[preset].steps, 100 + len(taught))
    )
    [bundle] = fit_tdan(taught, {"source": held_out}, target, vectors, settings, seed).values()

    topics = TdanPredictor(bundle).topics
    facts = {
        "Words that set the source apart": ", ".join(topics.telling_words(SOURCE)),
        "Words that set the target apart": ", ".join(topics.telling_words(TARGET)),
    }
    for name, words in facts.items():
        log.info("%s: %s", name, words)
    facts |= {"Preset": preset, **resource_facts(taught, target, vector_file, seed)}
    return with_card(bundle, facts, held_out)


def fit_tdan(
    source: Sequence[Example],
    held_out: Mapping[str, Sequence[Example]],
    target: Sequence[str],
    vectors: WordVectors,
    settings: TdanSettings,
    seed: int,
    word_source: WordSource | None = None,
) -> dict[str, Bundle]:
    """For each held-out set ("source", or "target"), the model that did best on it."""
    torch.manual_seed(seed)
    texts = [Words.of(text) for text in (*(example.text for example in source), *target)]
    forms = [words.forms() for words in texts]
    topics, specific = fit_topics(forms[: len(source)], forms[len(source) :], seed)
    if word_source:
        specific = list(map(word_source, texts, [SOURCE] * len(source) + [TARGET] * len(target)))
    pick = word_source or (lambda words, side: topics.specific_words(words.forms(), side))

    known = vectors.kept_with({word for document in forms for word in document})
    vocabulary = Vocabulary([SPECIFIC_TOKEN, *known])
    network = TdanNetwork(vectors.table(vocabulary.words, spread=0), settings.shape)

    def review(words: Words, own: Sequence[str], example: Example) -> Review:
        word_ids = vocabulary.ids(words.forms()[:LONGEST_REVIEW])
        specific_ids = vocabulary.ids([SPECIFIC_TOKEN, *own[:LONGEST_REVIEW]])
        negative = example.sentiment == "negative"
        return Review(torch.tensor(word_ids), torch.tensor(specific_ids), negative)

    reviews = list(map(review, texts, specific, [*source, *map(Example, target)]))
    unlabelled = reviews[len(source) :] if settings.adversary else []
    batches = paired_batches(reviews[: len(source)], unlabelled, _HALF_BATCH, random.Random(seed))
    optimizer = torch.optim.Adam(
        network.parameters(), settings.learning_rate, weight_decay=5e-5, fused=True
    )
    pace = torch.optim.lr_scheduler.LambdaLR(
        optimizer, partial(loop.rise_and_fall, steps=settings.steps)
    )

    def step(numbered: tuple[int, tuple[list[Review], list[Review]]]) -> None:
        number, (labelled, others) = numbered
        rate = adaptation_rate(epoch=number * _HALF_BATCH // len(source))
        others = others if rate else []  # In the first epoch they would move no feature.
        with loop.mixed_precision(torch.device("cpu")):
            # Each domain is padded on its own: one's reviews can be twice as long as the other's.
            fused = [network.features(*_padded(half))[0] for half in (labelled, others) if half]
        negative = torch.tensor([review.negative for review in labelled])
        # The authors' program takes the discriminator's softmax twice, which bounds its pull.
        heads = network.classifier, torch.nn.Sequential(network.discriminator, torch.nn.Softmax(-1))
        adversarial_loss(torch.cat(fused).float(), negative, *heads, rate).backward()
        optimizer.step()
        optimizer.zero_grad()
        pace.step()

    checked = {
        name: sorted(
            (review(w, pick(w, side), e) for e in examples if (w := Words.of(e.text))), key=len
        )
        for name, examples in held_out.items()
        for side in [SOURCE if name == "source" else TARGET]
    }
    steps = list(enumerate(islice(batches, settings.steps)))
    best = loop.fit_for_each(
        network, steps, step, lambda name: _accuracy(network, checked[name]), held_out, _CHECKS
    )

    files = topics.files() | {VOCABULARY: json.dumps(vocabulary.words).encode()}
    inputs = {"word_ids": torch.arange(7)[None], "specific_ids": torch.arange(3)[None]}
    bundles = {}
    for name, weights in best.items():
        network.load_state_dict(weights)
        graph = to_onnx(network, inputs, TdanReading._fields).SerializeToString()
        bundles[name] = Bundle("tdan", asdict(settings), files | {NETWORK: graph})
    return bundles


def _padded(reviews: Sequence[Review]) -> tuple[Tensor, Tensor]:
    return (
        pad_sequence([review.word_ids for review in reviews], True, -1),
        pad_sequence([review.specific_ids for review in reviews], True, -1),
    )


def _accuracy(network: TdanNetwork, reviews: Sequence[Review]) -> float:
    right = 0
    with torch.no_grad(), loop.mixed_precision(torch.device("cpu")):
        for first in range(0, len(reviews), _HALF_BATCH):
            batch = reviews[first : first + _HALF_BATCH]
            said = network(*_padded(batch))[0].argmax(-1)
            right += int((said == torch.tensor([review.negative for review in batch])).sum())
    return 100 * right / len(reviews)
