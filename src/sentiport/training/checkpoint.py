"""A fit's state on disk, from which a stopped run carries on to the very same weights."""

import time
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

from sentiport import folders

_SECONDS_BETWEEN_SAVES = 20


class Checkpoint:
    def __init__(
        self, path: Path | None, weights: Mapping[str, Tensor], optimizer: torch.optim.Optimizer
    ) -> None:
        """Take up the state in `path`, if there is one. With no path, nothing is kept."""
        self._path, self._weights, self._optimizer = path, weights, optimizer
        self._saved_at = time.monotonic()
        self.steps = 0
        if path and path.exists():
            self._restore(safetensors.torch.load_file(path))

    def step(self, steps: int) -> None:
        """Follow the gradients, as one of so many `steps`."""
        torch.nn.utils.clip_grad_norm_(self._weights.values(), 1.0, foreach=True)
        self._optimizer.step()
        self._optimizer.zero_grad()
        self.steps += 1
        last = self.steps == steps
        if self._path and (last or time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES):
            state = {"steps": torch.tensor(self.steps), "random": torch.get_rng_state()}
            moments = {} if last else self._optimizer.state_dict()["state"]
            state |= {f"{i}/{name}": x for i, own in moments.items() for name, x in own.items()}
            partial = self._path.with_suffix(".partial")
            with folders.reporting(self._path):
                partial.write_bytes(safetensors.torch.save({**state, **self._weights}))
                partial.replace(self._path)
            self._saved_at = time.monotonic()

    def _restore(self, state: dict[str, Tensor]) -> None:
        self.steps = int(state.pop("steps"))
        torch.set_rng_state(state.pop("random"))
        for name, weight in self._weights.items():
            weight.data.copy_(state.pop(name))
        moments: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for key, moment in state.items():
            index, name = key.split("/")
            moments[int(index)][name] = moment
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": moments})
