"""The one training loop: steps, checks on held-out labels, early stopping, the best weights."""

import logging
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from typing import TypeVar

import torch
from torch import nn
from tqdm.auto import tqdm

log = logging.getLogger(__name__)
Batch = TypeVar("Batch")
Weights = dict[str, torch.Tensor]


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


def rise_and_fall(step: int, steps: int) -> float:
    """The learning rate's factor: up for a sixteenth of the steps, then down to nothing."""
    rise = steps // 16
    return step / rise if step < rise else (steps - step) / (steps - rise)


def take(steps: Sequence[Batch], step: Callable[[Batch], None], done: int) -> None:
    """Take the steps that are not yet done, with nothing held out to check."""
    if done:
        log.info("Carrying on from step %d of %d.", done, len(steps))
    bar = tqdm(steps[done:], "Training", len(steps), initial=done, unit="step", disable=None)
    for number, batch in enumerate(bar, start=done + 1):
        step(batch)
        if bar.disable and number % -(-len(steps) // 4) == 0:
            log.info("Step %d of %d.", number, len(steps))


def fit(
    network: nn.Module,
    steps: Sequence[Batch],
    step: Callable[[Batch], None],
    check: Callable[[], float],
    checks: int,
    patience: int | None = None,
) -> None:
    """Train, and leave in place the weights that did best on one held-out set."""
    best = fit_for_each(network, steps, step, lambda _: check(), ["held-out"], checks, patience)
    network.load_state_dict(best["held-out"])


def fit_for_each(
    network: nn.Module,
    steps: Sequence[Batch],
    step: Callable[[Batch], None],
    check: Callable[[str], float],
    names: Collection[str],
    checks: int,
    patience: int | None = None,
) -> dict[str, Weights]:
    """Take the steps in `checks` rounds, and return the best weights on each named held-out set.

    Stops after `patience` rounds with no better score on any of them.
    """
    size = -(-len(steps) // checks)
    rounds = [steps[first : first + size] for first in range(0, len(steps), size)]
    best_scores, last_gain = dict.fromkeys(names, float("-inf")), 0
    best: dict[str, Weights] = {}
    with tqdm(total=len(steps), desc="Training", unit="step", disable=None) as bar:
        for number, batches in enumerate(rounds, start=1):
            network.train()
            for batch in batches:
                step(batch)
                bar.update()
            network.eval()
            for name in names:
                score = check(name)
                if bar.disable:
                    log.info("Round %d of %d: %s score %.1f", number, len(rounds), name, score)
                bar.set_postfix_str(f"{name} score {score:.1f}")
                # A tie goes to the later round: with few labels, scores often start level at 0.
                if score >= best_scores[name]:
                    best_scores[name], last_gain = score, number
                    best[name] = {k: v.detach().clone() for k, v in network.state_dict().items()}
            if number - last_gain == patience:
                break
    return best
