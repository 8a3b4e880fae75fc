"""The tables of the default adaptation."""

from collections.abc import Sequence

from sentiport.benchmark.published import (
    ASPECT_PAIRS,
    BEST_ADS,
    BEST_REVIEWS,
    DOCUMENT_GROUPS,
    LANGUAGE_PAIRS,
)
from sentiport.benchmark.results import Row
from sentiport.benchmark.tables.cells import F1, cell, markdown, seed_means, values_of

_METHODS = ("source-only", "auto")
_PARTS = {
    "The whole recipe": ("auto", "small"),
    "No swapping": ("auto", "small-no-swapping"),
    "No decoys": ("auto", "small-no-decoys"),
    "Mining only what the model is sure of": ("auto", "small-no-mining-rate"),
    "No cap on the aspect rate": ("auto", "small-no-highest-rate"),
    "Source only": ("source-only", "small"),
}


def _f1(rows: Sequence[Row], pairs: Sequence[str], **case: str) -> str:
    by_metric = ([values_of(rows, metric, pair, **case) for pair in pairs] for metric in F1[::-1])
    return " / ".join(cell(seed_means(by_pair)) for by_pair in by_metric)


def _against_source_only(
    rows: Sequence[Row], pairs: Sequence[str], protocol: str
) -> list[list[str]]:
    groups = {pair: [pair] for pair in pairs} | {"**mean**": list(pairs)}
    return [
        [name, *(_f1(rows, own, method=m, variant="", protocol=protocol) for m in _METHODS)]
        for name, own in groups.items()
    ]


def aspects_auto(rows: Sequence[Row]) -> str:
    ours = _against_source_only(rows, ASPECT_PAIRS, "all")
    lines = ([*line, theirs] for line, theirs in zip(ours, BEST_ADS, strict=True))
    return markdown(["Pair", "Source only", "`auto`", "Best published"], lines)


def aspects_languages(rows: Sequence[Row]) -> str:
    lines = _against_source_only(rows, LANGUAGE_PAIRS, "cross-lingual")
    return markdown(["Pair", "Source only", "`auto`"], lines)


def aspects_recipe(rows: Sequence[Row]) -> str:
    pairs = sorted({f"{r.case.source}:{r.case.target}" for r in rows if r.case.variant == "small"})
    lines = (
        [name, *(_f1(rows, own, method=m, variant=v) for own in (*([p] for p in pairs), pairs))]
        for name, (m, v) in _PARTS.items()
    )
    return markdown(["Recipe", *pairs, "Mean"], lines)


def documents_auto(rows: Sequence[Row]) -> str:
    def accuracy(method: str, pairs: Sequence[str]) -> str:
        return cell(seed_means([values_of(rows, "accuracy", p, method=method) for p in pairs]))

    lines = (
        [name, *(accuracy(method, pairs) for method in _METHODS), BEST_REVIEWS[name]]
        for name, pairs in DOCUMENT_GROUPS.items()
    )
    return markdown(["Pairs", "Source only", "`auto`", "Best published"], lines)


def adaptation_starter(rows: Sequence[Row]) -> str:
    columns = {
        "Starter": {"method": "starter"},
        "Text alone": {"method": "auto", "protocol": "no-labels"},
        "With ratings": {"protocol": "ratings"},
        **{f"{n} labels": {"protocol": f"{n}-labels"} for n in (25, 50, 200)},
    }
    lines = (
        [name, metric, *(cell(values_of(rows, metric, target=name, **c)) for c in columns.values())]
        for metric, name in sorted({(row.metric, row.case.target) for row in rows}, reverse=True)
    )
    return markdown(["Set", "Score", *columns], lines)
