"""The one training loop: steps, checks on held-out labels, early stopping, the best weights."""

import logging
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import TypeVar

import torch
from torch import nn
from tqdm.auto import tqdm

log = logging.getLogger(__name__)
Batch = TypeVar("Batch")


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def mixed_precision(device: torch.device) -> torch.autocast:
    """bf16 where the hardware has it. Emulated, it is slower than fp32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


def bf16_products() -> AbstractContextManager[None]:
    """For small networks, where autocast's copies eat its gain: only the products round to bf16.

    oneDNN ignores this on a CPU with no bf16.
    """
    flags: AbstractContextManager[None] = torch.backends.mkldnn.flags(
        enabled=True, allow_tf32=None, fp32_precision="bf16"
    )
    return flags


def fit(
    network: nn.Module,
    steps: Sequence[Batch],
    step: Callable[[Batch], None],
    check: Callable[[], float],
    checks: int,
    patience: int | None = None,
) -> float:
    """Take the steps in `checks` rounds, check after each, and leave the best weights in place.

    Stops after `patience` rounds with no better score. Returns the best score.
    """
    size = -(-len(steps) // checks)
    rounds = [steps[first : first + size] for first in range(0, len(steps), size)]
    best_score, best_round, best_weights = float("-inf"), 0, {}
    with tqdm(total=len(steps), desc="Training", unit="step", disable=None) as bar:
        for number, batches in enumerate(rounds, start=1):
            network.train()
            for batch in batches:
                step(batch)
                bar.update()
            network.eval()
            score = check()
            log.info("Round %d of %d: held-out score %.1f", number, len(rounds), score)
            # A tie goes to the later round: with few labels, scores often start level at zero.
            if score >= best_score:
                best_score, best_round = score, number
                best_weights = {k: v.detach().clone() for k, v in network.state_dict().items()}
            elif number - best_round == patience:
                break
    network.load_state_dict(best_weights)
    return best_score
