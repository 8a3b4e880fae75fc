"""From result rows to a Markdown table's cells."""

from collections.abc import Iterable, Sequence
from statistics import fmean, stdev

from sentiport.benchmark.results import Row

F1 = ("ad_f1", "ads_f1")


def values_of(rows: Iterable[Row], metric: str, pair: str = "", **case: str) -> list[float]:
    if pair:
        case["source"], case["target"] = pair.split(":")
    return [
        row.value
        for row in rows
        if row.metric == metric and all(getattr(row.case, k) == v for k, v in case.items())
    ]


def markdown(header: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    rows = [header, ["---"] * len(header), *lines]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def cell(values: Sequence[float], digits: int = 1, spread: bool = False) -> str:
    if not values:
        return "–"
    deviation = f" ± {stdev(values):.{digits}f}" if spread and len(values) > 1 else ""
    return f"{fmean(values):.{digits}f}{deviation}"


def seed_means(by_pair: Sequence[Sequence[float]]) -> list[float]:
    """The mean over all pairs, for each seed that has them all."""
    return [fmean(values) for values in zip(*by_pair, strict=False)]


def verdict(gains: Sequence[float]) -> str:
    """A mean gain counts if it is more than twice its standard error over the pairs."""
    if len(gains) < 2:
        return "not measured"
    mean, error = fmean(gains), stdev(gains) / len(gains) ** 0.5
    word = "within noise" if abs(mean) <= 2 * error else "holds" if mean > 0 else "fails"
    return f"**{word}**: {mean:+.1f} ± {error:.1f}"
