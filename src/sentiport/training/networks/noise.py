"""Random tensors cut from a stock. On a CPU, fresh draws cost more than a small network's step."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

_LEAST_STOCK = 2**21


class Stock:
    """Hands out stretches of one long draw, each from a random place."""

    def __init__(self, draw: Callable[[int], Tensor]) -> None:
        self._draw = draw
        self._stock = torch.empty(0)

    def like(self, values: Tensor) -> Tensor:
        count = values.numel()
        if len(self._stock) < 2 * count:
            self._stock = self._draw(max(_LEAST_STOCK, 4 * count)).to(values.device)
        first = int(torch.randint(len(self._stock) - count, ()))
        return self._stock[first : first + count].view(values.shape)


class Dropout(nn.Module):
    def __init__(self, rate: float) -> None:
        super().__init__()
        self._masks = Stock(lambda count: (torch.rand(count) >= rate) / (1 - rate))

    def forward(self, values: Tensor) -> Tensor:
        return values * self._masks.like(values) if self.training else values
