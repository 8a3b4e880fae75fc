"""The tables of the two reproduced papers."""

from collections.abc import Sequence
from statistics import fmean

from sentiport.benchmark.published import (
    ASPECT_PAIRS,
    DOCUMENT_GROUPS,
    DOCUMENT_PAIRS,
    SAL,
)
from sentiport.benchmark.results import Row
from sentiport.benchmark.tables.cells import F1, cell, markdown, seed_means, values_of, verdict

_SAL_NAMES = {
    "source-only": "Source only",
    "dmi": "+ DMI",
    "ad-al": "AD-AL",
    "ads-sal": "ADS-SAL",
    "": "**AD-SAL**",
    "target-only": "Target only",
}
_SAL_CLAIMS = {
    "DMI helps": ("dmi", "source-only"),
    "The adversary helps": ("", "dmi"),
    "Selectivity helps": ("", "ad-al"),
    "Low-level beats high-level": ("", "ads-sal"),
}
_DOCUMENT_METHODS = ("linear", "dann", "tdan")
# Each claim: the better and the worse run, as "method" or "method variant"; on which pairs; and
# the published gain.
_TDAN_CLAIMS = {
    "TDAN beats DANN on Amazon": ("tdan", "dann", DOCUMENT_GROUPS["Amazon, 12 pairs"], "+4.9"),
    "TDAN beats DANN on Yelp": ("tdan", "dann", DOCUMENT_GROUPS["Yelp, 8 pairs"], "+6.8"),
    "TDAN beats the linear model": ("tdan", "linear", DOCUMENT_PAIRS, "–"),
    "Specific words help": ("tdan tdan-f", "tdan tdan-minus", DOCUMENT_PAIRS, "+0.7"),
    "The interactive connection helps": ("tdan", "tdan tdan-f", DOCUMENT_PAIRS, "+0.3 to +0.5"),
    "Topic words beat aspect terms": ("tdan", "tdan aspect-words", DOCUMENT_PAIRS, "a gain"),
    "Topic words beat non-pivot words": ("tdan", "tdan non-pivot-words", DOCUMENT_PAIRS, "a gain"),
    "The adversary helps": ("tdan", "tdan source-only", DOCUMENT_PAIRS, "–"),
    "The paper's size beats compact": ("tdan paper-preset", "tdan", DOCUMENT_PAIRS, "–"),
}
_PROTOCOLS = ("paper", "unsupervised")


def _sal(rows: Sequence[Row], metric: str, variant: str, protocol: str) -> list[list[float]]:
    """Each pair's values, by seed."""
    case = {"method": "sal", "variant": variant, "protocol": protocol}
    return [values_of(rows, metric, pair, **case) for pair in ASPECT_PAIRS]


def aspects_pairs(rows: Sequence[Row]) -> str:
    columns = []
    for metric in F1:
        ours, theirs = _sal(rows, metric, "", "paper"), SAL[""][metric]
        columns.append([cell(values, spread=True) for values in (*ours, seed_means(ours))])
        columns.append([f"{value:.1f}" for value in (*theirs, fmean(theirs))])
    for prefix, protocol in (("plain_", "paper"), ("", "all")):
        by_metric = [_sal(rows, prefix + metric, "", protocol) for metric in F1]
        cells = zip(*([*by_pair, seed_means(by_pair)] for by_pair in by_metric), strict=True)
        columns.append([f"{cell(ad)} / {cell(ads)}" for ad, ads in cells])
    header = ["Pair", "AD", "AD, published", "ADS", "ADS, published", "Plain", "Under `all`"]
    return markdown(header, zip([*ASPECT_PAIRS, "**mean**"], *columns, strict=True))


def aspects_ablations(rows: Sequence[Row]) -> str:
    columns = []
    for variant in _SAL_NAMES:
        ours = [
            [*by_pair, seed_means(by_pair)]
            for m in F1
            for by_pair in [_sal(rows, m, variant, "paper")]
        ]
        theirs = [[*SAL[variant][m], fmean(SAL[variant][m])] for m in F1]
        columns.append(
            [
                f"{cell(ad)} / {cell(ads)} ({their_ad:.1f} / {their_ads:.1f})"
                for ad, ads, their_ad, their_ads in zip(*ours, *theirs, strict=True)
            ]
        )
    names = [*ASPECT_PAIRS, "**mean**"]
    return markdown(["Pair", *_SAL_NAMES.values()], zip(names, *columns, strict=True))


def aspects_claims(rows: Sequence[Row]) -> str:
    lines = []
    for claim, (better, worse) in _SAL_CLAIMS.items():
        cells = [claim, f"{_SAL_NAMES[better]} over {_SAL_NAMES[worse]}".replace("*", "")]
        for metric in F1:
            for measured in (metric, f"plain_{metric}"):
                sides = (_sal(rows, measured, variant, "paper") for variant in (better, worse))
                gains = [fmean(a) - fmean(b) for a, b in zip(*sides, strict=True) if a and b]
                cells.append(verdict(gains))
            cells.append(f"{fmean(SAL[better][metric]) - fmean(SAL[worse][metric]):+.1f}")
        lines.append(cells)
    figures = [f"{name}{kind}" for name in ("AD", "ADS") for kind in ("", ", plain", ", published")]
    return markdown(["Claim", "Comparison", *figures], lines)


def aspects_defaults(rows: Sequence[Row]) -> str:
    own = [row for row in rows if row.case.variant == "default-resources"]
    pairs = sorted({f"{row.case.source}:{row.case.target}" for row in own})
    lines = ([pair, *(cell(values_of(own, m, pair), spread=True) for m in F1)] for pair in pairs)
    return markdown(["Pair", "AD", "ADS"], lines)


def documents_pairs(rows: Sequence[Row]) -> str:
    def accuracies(pairs: Sequence[str]) -> list[str]:
        cells = []
        for method in _DOCUMENT_METHODS:
            case = {"method": method, "variant": ""}
            by_protocol = (
                seed_means(
                    [values_of(rows, "accuracy", pair, protocol=p, **case) for pair in pairs]
                )
                for p in _PROTOCOLS
            )
            cells.append(" / ".join(dict.fromkeys(map(cell, by_protocol))))
        return cells

    groups = {pair: [pair] for pair in DOCUMENT_PAIRS}
    groups |= {f"**{name}**": pairs for name, pairs in DOCUMENT_GROUPS.items()}
    lines = ([name, *accuracies(pairs)] for name, pairs in groups.items())
    return markdown(["Pair", "Linear", "DANN", "TDAN compact"], lines)


def documents_claims(rows: Sequence[Row]) -> str:
    def accuracy(run: str, pair: str) -> list[float]:
        method, _, variant = run.partition(" ")
        return values_of(rows, "accuracy", pair, method=method, variant=variant, protocol="paper")

    lines = []
    for claim, (better, worse, pairs, published) in _TDAN_CLAIMS.items():
        sides = ((accuracy(better, pair), accuracy(worse, pair)) for pair in pairs)
        gains = [fmean(a) - fmean(b) for a, b in sides if a and b]
        lines.append([claim, str(len(gains)), verdict(gains), published])
    return markdown(["Claim", "Pairs", "Here", "Published"], lines)
