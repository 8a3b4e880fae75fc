"""Shares of reviews, with the uncertainty that sampling leaves."""

from dataclasses import dataclass
from math import sqrt

_Z = 1.96


@dataclass(frozen=True)
class Share:
    count: int
    total: int

    @property
    def value(self) -> float:
        return self.count / max(1, self.total)

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which stays honest for counts near zero."""
        size = self.total + _Z**2
        centre = (self.count + _Z**2 / 2) / size
        reach = _Z * sqrt(self.count * (1 - self.value) + _Z**2 / 4) / size
        return max(0.0, centre - reach), min(1.0, centre + reach)
