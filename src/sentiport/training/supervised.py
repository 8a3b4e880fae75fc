"""The recipe behind `train`: an encoder fitted to whatever labels there are."""

from collections.abc import Sequence

import torch

from sentiport.runtime.model import Model
from sentiport.schema import Example
from sentiport.training.calibration import calibrated
from sentiport.training.card import with_card
from sentiport.training.encoder import DEFAULT_ENCODER, Encoder, Schedule, shown_name
from sentiport.training.export import export_encoder
from sentiport.training.selection import check_teachable, hold_out
from sentiport.training.targets import targets_of


def train_encoder(examples: Sequence[Example], name: str | None, seed: int) -> Model:
    taught, held_out = hold_out(examples, seed)
    check_teachable(taught)
    name = name or DEFAULT_ENCODER
    torch.manual_seed(seed)
    encoder = Encoder.pretrained(name)
    targets = [targets_of(example) for example in taught]
    words = sum(len(target.words) for target in targets)
    width = encoder.network.backbone.config.hidden_size
    # Few labels need more passes and smaller batches; wider encoders need smaller steps.
    schedule = Schedule(
        epochs=min(max(1_000_000 // words, 2), 8),
        learning_rate=min(2e-4 * (384 / width) ** 2, 1e-3),
        batch_tokens=min(max(words // 24, 128), 1024),
    )
    decoder = encoder.fit(targets, held_out, schedule, seed)
    bundle = calibrated(export_encoder(encoder, decoder), held_out)
    facts = {"Encoder": shown_name(name), "Labelled texts": f"{len(taught):,}", "Seed": seed}
    return with_card(bundle, facts, held_out)
