"""A faster copy of a fitted BERT network: fewer layers and units, taught to read as it did."""

import copy
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from sentiport.runtime.decoding import ASPECT, IMPLICIT
from sentiport.runtime.pieces import Row
from sentiport.tags import BEGIN
from sentiport.text import Words
from sentiport.training import batches, loop
from sentiport.training.checkpoint import Checkpoint
from sentiport.training.encoder import Encoder
from sentiport.training.networks.encoder import EncoderNetwork, Logits
from sentiport.training.vectors import whole_words

_BATCH_TOKENS = 1024
_BATCHES_FOR_PRUNING = 60
_LEARNING_RATE = 2.5e-4
# In half of the windows, this share of the words is hidden or changed for any other, so that words
# which the texts lack keep their meaning.
_NOISE = 0.2


class Slimming(NamedTuple):
    layers: int  # The lowest ones stay.
    units: int
    steps: int


def slimmed(
    teacher: Encoder, texts: Sequence[Words], plan: Slimming, seed: int, checkpoint: Path | None
) -> Encoder:
    """The heads and the word vectors stay the teacher's."""
    torch.manual_seed(seed)
    rng = random.Random(seed)
    rows = [row for words in texts for row in teacher.splitter.rows(words)]
    steps: list[list[Row]] = []
    while len(steps) < plan.steps:
        epoch = batches.by_length(rng.sample(rows, len(rows)), lambda row: [row], _BATCH_TOKENS)
        steps += rng.sample(epoch, len(epoch))[: plan.steps - len(steps)]
    noisy = _with_noise(teacher)

    network = copy.deepcopy(teacher.network)
    _prune(network, list(map(noisy, steps[:_BATCHES_FOR_PRUNING])), plan)
    for name, weight in network.named_parameters():
        weight.requires_grad_(name.startswith("backbone.encoder."))
    trained = {name: p for name, p in network.named_parameters() if p.requires_grad}
    optimizer = torch.optim.AdamW(trained.values(), betas=(0.9, 0.98), fused=True)
    saved = Checkpoint(checkpoint, trained, optimizer)

    def step(batch: list[Row]) -> None:
        pace = loop.rise_and_fall(saved.steps, len(steps))
        optimizer.param_groups[0]["lr"] = pace * _LEARNING_RATE
        *tokens, word_mask = noisy(batch)
        with loop.mixed_precision(teacher.device):
            with torch.no_grad():
                wanted = teacher.network.word_states(*tokens)
                answers = teacher.network.heads(wanted, word_mask)
            states = network.word_states(*tokens)
            logits = network.heads(states, word_mask)
        # Matching the states keeps what no head reads today, which adapting may need.
        drift = (states - wanted).float().square().mean(-1) / wanted.float().var()
        loss = (drift * word_mask).sum() + _disagreement(logits, answers, word_mask)
        (loss / _BATCH_TOKENS).backward()
        saved.step(len(steps))

    loop.take(steps, step, saved.steps)
    return Encoder(network.requires_grad_(True), teacher.tokenizer_json, teacher.mask_id)


def _with_noise(encoder: Encoder) -> Callable[[Sequence[Row]], batches.Inputs]:
    words = list(whole_words(encoder).values())
    changeable = torch.tensor(words, device=encoder.device)
    others = torch.tensor(words + [encoder.mask_id] * (len(words) // 4), device=encoder.device)

    def noisy(rows: Sequence[Row]) -> batches.Inputs:
        inputs = encoder.inputs(rows)
        ids = inputs.token_ids
        drawn = (torch.rand(ids.shape) < _NOISE) & (torch.rand(len(ids), 1) < 0.5)
        changed = drawn.to(ids.device) & torch.isin(ids, changeable)
        instead = others[torch.randint(len(others), ids.shape)]
        return inputs._replace(token_ids=torch.where(changed, instead, ids))

    return noisy


@torch.no_grad()
def _prune(network: EncoderNetwork, sample: Sequence[batches.Inputs], plan: Slimming) -> None:
    backbone: Any = network.backbone
    backbone.encoder.layer = backbone.encoder.layer[: plan.layers]
    backbone.config.num_hidden_layers = plan.layers
    backbone.config.intermediate_size = plan.units
    seen: dict[nn.Module, Tensor] = {}
    hooks = [
        layer.intermediate.register_forward_hook(lambda unit, _, out: seen.update({unit: out}))
        for layer in backbone.encoder.layer
    ]
    grams: dict[nn.Module, Tensor] = {}
    for inputs in sample:
        with loop.mixed_precision(inputs.token_ids.device):
            network.word_states(*inputs[:3])
        for unit, out in seen.items():
            active = functional.pad(out[inputs.token_mask].float(), (0, 1), value=1)  # The bias.
            grams[unit] = grams.get(unit, 0) + active.T @ active
    for hook in hooks:
        hook.remove()
    for layer in backbone.encoder.layer:
        into, out = layer.intermediate.dense, layer.output.dense
        both = torch.cat([out.weight, out.bias[:, None]], dim=1)
        kept, both = best_units(grams[layer.intermediate], both, plan.units)
        into.weight, into.bias = nn.Parameter(into.weight[kept]), nn.Parameter(into.bias[kept])
        out.weight, out.bias = nn.Parameter(both[:, kept]), nn.Parameter(both[:, -1].clone())


def best_units(gram: Tensor, weight: Tensor, units: int) -> tuple[Tensor, Tensor]:
    """Optimal Brain Surgeon: drop the unit that the others can best stand in for, and repeat."""
    ridge = 1e-3 * gram.diag()[:-1].mean() * torch.eye(len(gram), device=gram.device)
    inverse, weight = (gram + ridge).double().inverse(), weight.double()
    kept = torch.ones(len(gram) - 1, dtype=torch.bool, device=gram.device)
    for _ in range(len(kept) - units):
        harm = (weight.square().sum(0) / inverse.diag())[:-1]
        unit = harm.masked_fill(~kept, torch.inf).argmin()
        row = inverse[unit] / inverse[unit, unit]
        weight.addr_(weight[:, unit].clone(), row, alpha=-1)
        inverse.addr_(inverse[:, unit].clone(), row, alpha=-1)
        kept[unit] = False
    return kept.nonzero()[:, 0], weight.float()


def _disagreement(student: Logits, teacher: Logits, word_mask: Tensor) -> Tensor:
    """Cross-entropies with the teacher's answers, where those answers count."""

    def surprise(ours: Tensor, theirs: Tensor) -> Tensor:
        return -(theirs.softmax(-1) * ours.log_softmax(-1)).sum(-1)

    def verdict(logits: Logits) -> Tensor:
        weights = (logits.weights * word_mask)[..., None]
        return (weights * logits.votes).sum(1) / weights.sum(1)

    tags = teacher.tags.softmax(-1) * word_mask[..., None, None]
    spans = surprise(student.tags, teacher.tags) * word_mask[..., None]
    spans = spans + tags[..., 1:].sum(-1) * surprise(student.polarity, teacher.polarity)
    opinions = tags[:, :, ASPECT, BEGIN, None] * surprise(student.pointers, teacher.pointers)
    # A text of a few words is a whole review too.
    verdicts = (word_mask.sum(1) + 10) * surprise(verdict(student), verdict(teacher))
    mentions = 8 * spans[..., ASPECT].sum() + 2 * spans[..., IMPLICIT].sum()
    return mentions + opinions.sum() + verdicts.sum()
