"""The tables in the docs, generated from the results files.

    python -m sentiport.benchmark.tables

fills in every block between `<!-- table NAME -->` and `<!-- end -->`.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import fmean, stdev

from sentiport.benchmark.published import ASPECT_PAIRS, DOCUMENT_PAIRS, SAL
from sentiport.benchmark.results import Results, Row

_F1 = ("ad_f1", "ads_f1")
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
_PROTOCOLS = ("paper", "unsupervised")


def _values(rows: Iterable[Row], metric: str, pair: str = "", **case: str) -> list[float]:
    if pair:
        case["source"], case["target"] = pair.split(":")
    return [
        row.value
        for row in rows
        if row.metric == metric and all(getattr(row.case, k) == v for k, v in case.items())
    ]


def _markdown(header: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    rows = [header, ["---"] * len(header), *lines]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def _cell(values: Sequence[float], digits: int = 1, spread: bool = False) -> str:
    if not values:
        return "–"
    deviation = f" ± {stdev(values):.{digits}f}" if spread and len(values) > 1 else ""
    return f"{fmean(values):.{digits}f}{deviation}"


def _per_set(rows: Sequence[Row], protocol: str, columns: dict[str, str]) -> str:
    own = [row for row in rows if row.case.protocol == protocol and not row.case.variant]
    names = sorted({row.case.target for row in own}, key=lambda name: (name == "mean", name))
    lines = (
        [name, *(_cell(_values(own, m, target=name), 3 if m == "ece" else 1) for m in columns)]
        for name in names
    )
    return _markdown(["Set", *columns.values()], lines)


def starter_aspects(rows: Sequence[Row]) -> str:
    columns = {"ad_f1": "Span F1", "ads_f1": "Span and sentiment F1", "ece": "Calibration error"}
    return _per_set(rows, "aspects", columns)


def starter_reviews(rows: Sequence[Row]) -> str:
    columns = {"accuracy": "Accuracy", "called_neutral": "% neutral", "ece": "Calibration error"}
    return _per_set(rows, "reviews", columns)


def _per_method(rows: Sequence[Row], protocol: str, columns: dict[str, str]) -> str:
    own = [row for row in rows if row.case.protocol == protocol]
    lines = (
        [method, *(_cell(_values(own, metric, method=method)) for metric in columns)]
        for method in sorted({row.case.method for row in own}, reverse=True)
    )
    return _markdown(["Method", *columns.values()], lines)


def report_complaints(rows: Sequence[Row]) -> str:
    return _per_method(rows, "complaints", {"precision": "Precision, %", "recall": "Recall, %"})


def report_grouping(rows: Sequence[Row]) -> str:
    return _per_method(rows, "grouping", {"b_cubed_f1": "B-cubed F1"})


def report_change(rows: Sequence[Row]) -> str:
    columns = {"false_flags": "Shuffles flagged, %", "planted_found": "Planted changes found, %"}
    return _per_method(rows, "change", columns)


def audit(rows: Sequence[Row]) -> str:
    metrics = ("coverage", "width", "narrower")
    cases = sorted(
        {row.case for row in rows}, key=lambda c: (c.variant, -int(c.protocol.split("%")[0]))
    )
    lines = (
        [
            case.variant or "starter",
            case.protocol,
            *(_cell(_values(rows, m, **case._asdict())) for m in metrics),
        ]
        for case in cases
    )
    return _markdown(["Model", "File", "Coverage, %", "Width, points", "Narrower by, %"], lines)


def speed(rows: Sequence[Row]) -> str:
    metrics = ("reviews_per_second", "speedup")
    lines = (
        [method, *(_cell(_values(rows, metric, method=method)) for metric in metrics), cpu]
        for method, cpu in {row.case.method: row.cpu for row in rows}.items()
    )
    return _markdown(["Model", "Reviews a second", "Ratio", "CPU"], lines)


def _sal(rows: Sequence[Row], metric: str, variant: str, protocol: str) -> list[list[float]]:
    """Each pair's values, by seed."""
    case = {"method": "sal", "variant": variant, "protocol": protocol}
    return [_values(rows, metric, pair, **case) for pair in ASPECT_PAIRS]


def _seed_means(by_pair: Sequence[Sequence[float]]) -> list[float]:
    """The mean over all pairs, for each seed that has them all."""
    return [fmean(values) for values in zip(*by_pair, strict=False)]


def aspects_pairs(rows: Sequence[Row]) -> str:
    columns = []
    for metric in _F1:
        ours, theirs = _sal(rows, metric, "", "paper"), SAL[""][metric]
        columns.append([_cell(values, spread=True) for values in (*ours, _seed_means(ours))])
        columns.append([f"{value:.1f}" for value in (*theirs, fmean(theirs))])
    for prefix, protocol in (("plain_", "paper"), ("", "all")):
        by_metric = [_sal(rows, prefix + metric, "", protocol) for metric in _F1]
        cells = zip(*([*by_pair, _seed_means(by_pair)] for by_pair in by_metric), strict=True)
        columns.append([f"{_cell(ad)} / {_cell(ads)}" for ad, ads in cells])
    header = ["Pair", "AD", "AD, published", "ADS", "ADS, published", "Plain", "Under `all`"]
    return _markdown(header, zip([*ASPECT_PAIRS, "**mean**"], *columns, strict=True))


def aspects_ablations(rows: Sequence[Row]) -> str:
    columns = []
    for variant in _SAL_NAMES:
        ours = [
            [*by_pair, _seed_means(by_pair)]
            for m in _F1
            for by_pair in [_sal(rows, m, variant, "paper")]
        ]
        theirs = [[*SAL[variant][m], fmean(SAL[variant][m])] for m in _F1]
        columns.append(
            [
                f"{_cell(ad)} / {_cell(ads)} ({their_ad:.1f} / {their_ads:.1f})"
                for ad, ads, their_ad, their_ads in zip(*ours, *theirs, strict=True)
            ]
        )
    names = [*ASPECT_PAIRS, "**mean**"]
    return _markdown(["Pair", *_SAL_NAMES.values()], zip(names, *columns, strict=True))


def aspects_claims(rows: Sequence[Row]) -> str:
    lines = []
    for claim, (better, worse) in _SAL_CLAIMS.items():
        cells = [claim, f"{_SAL_NAMES[better]} over {_SAL_NAMES[worse]}".replace("*", "")]
        for metric in _F1:
            for measured in (metric, f"plain_{metric}"):
                sides = (_sal(rows, measured, variant, "paper") for variant in (better, worse))
                gains = [fmean(a) - fmean(b) for a, b in zip(*sides, strict=True) if a and b]
                cells.append(_verdict(gains))
            cells.append(f"{fmean(SAL[better][metric]) - fmean(SAL[worse][metric]):+.1f}")
        lines.append(cells)
    figures = [f"{name}{kind}" for name in ("AD", "ADS") for kind in ("", ", plain", ", published")]
    return _markdown(["Claim", "Comparison", *figures], lines)


def _verdict(gains: Sequence[float]) -> str:
    """A mean gain counts if it is more than twice its standard error over the pairs."""
    if len(gains) < 2:
        return "not measured"
    mean, error = fmean(gains), stdev(gains) / len(gains) ** 0.5
    verdict = "within noise" if abs(mean) <= 2 * error else "holds" if mean > 0 else "fails"
    return f"**{verdict}**: {mean:+.1f} ± {error:.1f}"


def aspects_defaults(rows: Sequence[Row]) -> str:
    own = [row for row in rows if row.case.variant == "default-resources"]
    pairs = sorted({f"{row.case.source}:{row.case.target}" for row in own})
    lines = ([pair, *(_cell(_values(own, m, pair), spread=True) for m in _F1)] for pair in pairs)
    return _markdown(["Pair", "AD", "ADS"], lines)


def documents_pairs(rows: Sequence[Row]) -> str:
    def accuracies(pairs: Sequence[str]) -> list[str]:
        cells = []
        for method in _DOCUMENT_METHODS:
            case = {"method": method, "variant": ""}
            by_protocol = (
                _seed_means([_values(rows, "accuracy", pair, protocol=p, **case) for pair in pairs])
                for p in _PROTOCOLS
            )
            cells.append(" / ".join(dict.fromkeys(map(_cell, by_protocol))))
        return cells

    groups = {pair: [pair] for pair in DOCUMENT_PAIRS}
    groups["**Amazon, 12 pairs**"] = [pair for pair in DOCUMENT_PAIRS if "yelp" not in pair]
    groups["**Yelp, 8 pairs**"] = [pair for pair in DOCUMENT_PAIRS if "yelp" in pair]
    lines = ([name, *accuracies(pairs)] for name, pairs in groups.items())
    return _markdown(["Pair", "Linear", "DANN", "TDAN compact"], lines)


_TABLES: dict[str, Callable[[Sequence[Row]], str]] = {
    table.__name__: table
    for table in (
        *(starter_aspects, starter_reviews, speed, documents_pairs),
        *(report_complaints, report_grouping, report_change, audit),
        *(aspects_pairs, aspects_ablations, aspects_claims, aspects_defaults),
    )
}


def filled(page: str, results: Path) -> str:
    """The page with its tables up to date. A table's name starts with its suite's."""

    def block(match: re.Match[str]) -> str:
        rows = Results(results / f"{match[1].partition('_')[0]}.csv").rows()
        return f"<!-- table {match[1]} -->\n{_TABLES[match[1]](rows)}\n<!-- end -->"

    return re.sub(r"<!-- table (\w+) -->.*?<!-- end -->", block, page, flags=re.DOTALL)


def pages(root: Path) -> list[Path]:
    return [*sorted(root.glob("docs/*.md")), root / "src/sentiport/starter/README.md"]


if __name__ == "__main__":
    for path in pages(Path()):
        path.write_text(filled(path.read_text("utf-8"), Path("benchmarks")), "utf-8", newline="\n")
