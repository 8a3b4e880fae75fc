"""SAL's recipe: alternating training on labelled source and unlabelled target sentences."""

import json
import random
from collections.abc import Sequence, Set
from dataclasses import asdict, dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from sentiport import metrics
from sentiport.arrays import Array
from sentiport.bundle import NETWORK, Bundle
from sentiport.runtime.decoding import joined
from sentiport.runtime.model import Model
from sentiport.runtime.sal import SalReading, mentions_of, sentence_windows
from sentiport.runtime.vocabulary import VOCABULARY, Vocabulary
from sentiport.schema import Example, Prediction
from sentiport.tags import OUTSIDE, bioes_spans
from sentiport.text import Words
from sentiport.training import loop
from sentiport.training.adversary import paired_batches, reverse_gradient
from sentiport.training.card import resource_facts, with_card
from sentiport.training.export import to_onnx
from sentiport.training.lexicon import read_lexicon, starter_lexicon
from sentiport.training.networks.noise import Stock
from sentiport.training.networks.sal import SalNetwork
from sentiport.training.sal_batches import Batch, check_source, collate, sentence_rows
from sentiport.training.selection import hold_out
from sentiport.training.vectors import WordVectors, read_vectors, starter_vectors

_HALF_BATCH = 32
_CHECKS = 8
_RATE_SAMPLE = 1000
_DOUBTS = [step / 4 for step in range(17)]
_GRADIENT_NORM = 40.0
_GRADIENT_NOISE = 1e-3


@dataclass(frozen=True)
class SalSettings:
    """The defaults are the full model, AD-SAL. The paper's ablations are other values."""

    memory: bool = True
    aligned: Literal["boundary", "unified"] | None = "boundary"
    selective: bool = True
    adaptation_rate: float = 0.1
    steps: int = 900


def adapt_sal(
    source: Sequence[Example],
    target: Sequence[str],
    vector_file: Path | None = None,
    lexicon_file: Path | None = None,
    steps: int | None = None,
    seed: int = 0,
) -> Model:
    """AD-SAL on a user's files, with the starter standing in for resources that are not given."""
    check_source(source)
    with_spans = [replace(e, sentiment=None) for e in source if e.mentions is not None]
    taught, held_out = hold_out(with_spans, seed)
    texts = [*(example.text for example in with_spans), *target]
    lexicon = read_lexicon([lexicon_file]) if lexicon_file else None
    vectors = read_vectors(vector_file) if vector_file else starter_vectors(texts)
    lexicon = lexicon or starter_lexicon(texts)
    # A few sentences are learnt by heart long before the usual number of steps.
    settings = SalSettings(steps=steps or min(SalSettings.steps, 200 + 2 * len(taught)))
    bundle = fit_sal(taught, held_out, target, vectors, lexicon, settings, seed)
    facts = resource_facts(taught, target, vector_file, seed)
    facts["Opinion words"] = lexicon_file.name if lexicon_file else "from the starter model"
    return with_card(bundle, facts, held_out)


def fit_sal(
    source: Sequence[Example],
    held_out: Sequence[Example],
    target: Sequence[str],
    vectors: WordVectors,
    lexicon: Set[str],
    settings: SalSettings,
    seed: int,
) -> Bundle:
    torch.manual_seed(seed)
    rng = random.Random(seed)
    texts = [*(e.text for e in source), *target, *(e.text for e in held_out)]
    seen = {form for text in texts for form in Words.of(text).forms()}
    vocabulary = Vocabulary(vectors.kept_with(seen))
    network = SalNetwork(vectors.table(vocabulary.words), settings.memory)
    trainer = SalTrainer(network, settings)

    labelled = [row for example in source for row in sentence_rows(example, vocabulary, lexicon)]
    unlabelled = [
        row for text in target for row in sentence_rows(Example(text), vocabulary, lexicon)
    ]
    batches = paired_batches(labelled, unlabelled if settings.memory else [], _HALF_BATCH, rng)
    steps = list(islice(batches, settings.steps))
    held_out_words = [Words.of(example.text) for example in held_out]

    def check() -> float:
        readings = zip(held_out_words, _read(network, vocabulary, held_out_words), strict=True)
        answers = [Prediction(mentions=mentions_of(words, r.unified)) for words, r in readings]
        return metrics.score(held_out, answers)["ads_f1"]

    with loop.bf16_products():
        loop.fit(network, steps, lambda rows: trainer.step(collate(*rows)), check, _CHECKS)

    sample = [Words.of(text) for text in rng.sample(target, min(len(target), _RATE_SAMPLE))]
    per_sentence = sum(len(metrics.gold_spans(example)) for example in source) / len(labelled)
    wanted = per_sentence * sum(len(sentence_windows(w)) for w in sample)
    boundary, unified, _ = zip(*_read(network, vocabulary, sample), strict=True)
    doubts = [_doubt_for(tags, wanted) for tags in (boundary, unified)]
    for head, doubt in zip((network.boundary_head, network.unified_head), doubts, strict=True):
        head.bias.data[OUTSIDE] -= doubt

    graph = to_onnx(network, {"word_ids": torch.zeros(1, 7, dtype=torch.long)}, SalReading._fields)
    files = {NETWORK: graph.SerializeToString(), VOCABULARY: json.dumps(vocabulary.words).encode()}
    return Bundle("sal", asdict(settings) | {"doubts": doubts}, files)


class SalTrainer:
    """The two stages, which share one Adam."""

    def __init__(self, network: SalNetwork, settings: SalSettings) -> None:
        self.network = network
        self.settings = settings
        self._optimizer = torch.optim.Adam(network.parameters(), 1e-3, fused=True)
        self._noise = Stock(torch.randn)

    def step(self, batch: Batch) -> None:
        self.update(self.task_loss(batch))
        if self.settings.aligned:
            self.update(self.domain_loss(batch))

    def task_loss(self, batch: Batch) -> Tensor:
        network, source = self.network, slice(len(batch.boundary))
        features = network.features(batch.word_ids, batch.mask)
        boundary, unified = network.tag_logits(features.aspect[source], batch.mask[source])
        loss = _total(_errors(boundary, batch.boundary), batch.mask[source])
        loss += _total(_errors(unified, batch.unified), batch.mask[source])
        if self.settings.memory:
            opinion = network.opinion_head(network.drop(features.opinion))
            loss += _total(_errors(opinion, batch.opinion), batch.mask)
        return loss

    def domain_loss(self, batch: Batch) -> Tensor:
        network = self.network
        features = network.features(batch.word_ids, batch.mask)
        aligned = features.aspect
        if self.settings.aligned == "unified":
            aligned = network.unified_lstm(aligned, batch.mask)
        logits = network.discriminator(
            reverse_gradient(network.drop(aligned), self.settings.adaptation_rate)
        )
        is_target = torch.arange(len(batch.mask)) >= len(batch.boundary)
        errors = _errors(logits, is_target.long()[:, None].expand_as(batch.mask))
        if self.settings.selective:
            errors = errors * features.attention[:, :, -1, 0]
        return _total(errors, batch.mask)

    def update(self, loss: Tensor) -> None:
        """Change only the parameters that this loss depends on."""
        self._optimizer.zero_grad(set_to_none=True)
        loss.backward()
        for gradient in (p.grad for p in self.network.parameters() if p.grad is not None):
            if (norm := gradient.norm()) > _GRADIENT_NORM:
                gradient *= _GRADIENT_NORM / norm
            gradient.add_(self._noise.like(gradient), alpha=_GRADIENT_NOISE)
        self._optimizer.step()


def _read(network: SalNetwork, vocabulary: Vocabulary, texts: Sequence[Words]) -> list[SalReading]:
    parts = [sentence_windows(words) for words in texts]
    rows = [
        torch.tensor(ids[part.seen.start : part.seen.stop])
        for ids, own in zip((vocabulary.ids(words.forms()) for words in texts), parts, strict=True)
        for part in own
    ]
    outputs: dict[int, list[Array]] = {}
    order = sorted(range(len(rows)), key=lambda index: len(rows[index]))
    for first in range(0, len(order), 128):
        group = order[first : first + 128]
        ids = pad_sequence([rows[index] for index in group], True, -1)
        with torch.no_grad():
            arrays = [output.numpy() for output in network(ids.clamp(min=0), ids >= 0)]
        for place, index in enumerate(group):
            outputs[index] = [array[place, : len(rows[index])] for array in arrays]
    in_order = (outputs[index] for index in range(len(rows)))
    return [SalReading._make(joined(own, list(islice(in_order, len(own))))) for own in parts]


def _doubt_for(tags: Sequence[Array], wanted: float) -> float:
    """By how much to lower the logit of OUTSIDE, so that about `wanted` aspects are found.

    In a new domain the tagger is right about most of what it finds, but finds half too few.
    """

    def found(doubt: float) -> int:
        return sum(len(bioes_spans(doubting(own, doubt).argmax(axis=1).tolist())) for own in tags)

    return min(_DOUBTS, key=lambda doubt: abs(found(doubt) - wanted))


def doubting(tags: Array, doubt: float) -> Array:
    """Tag probabilities, up to a factor, with the logit of OUTSIDE lowered by `doubt`."""
    return np.asarray(tags * np.exp(-doubt * (np.arange(tags.shape[1]) == OUTSIDE)))


def _errors(logits: Tensor, tags: Tensor) -> Tensor:
    return nn.functional.cross_entropy(logits.mT, tags, ignore_index=-1, reduction="none")


def _total(errors: Tensor, mask: Tensor) -> Tensor:
    """Each sentence's loss is divided by its length. A batch's mean would drown in the noise."""
    return ((errors * mask).sum(1) / mask.sum(1)).sum()
