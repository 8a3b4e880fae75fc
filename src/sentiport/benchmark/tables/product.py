"""The tables of the starter model, the report and the audit."""

from collections.abc import Sequence

from sentiport.benchmark.results import Row
from sentiport.benchmark.tables.cells import cell, markdown, values_of


def _per_set(rows: Sequence[Row], protocol: str, columns: dict[str, str]) -> str:
    own = [row for row in rows if row.case.protocol == protocol and not row.case.variant]
    names = sorted({row.case.target for row in own}, key=lambda name: (name == "mean", name))
    lines = (
        [name, *(cell(values_of(own, m, target=name), 3 if m == "ece" else 1) for m in columns)]
        for name in names
    )
    return markdown(["Set", *columns.values()], lines)


def starter_aspects(rows: Sequence[Row]) -> str:
    columns = {"ad_f1": "Span F1", "ads_f1": "Span and sentiment F1", "ece": "Calibration error"}
    return _per_set(rows, "aspects", columns)


def starter_reviews(rows: Sequence[Row]) -> str:
    columns = {"accuracy": "Accuracy", "called_neutral": "% neutral", "ece": "Calibration error"}
    return _per_set(rows, "reviews", columns)


def _per_method(rows: Sequence[Row], protocol: str, columns: dict[str, str]) -> str:
    own = [row for row in rows if row.case.protocol == protocol]
    lines = (
        [method, *(cell(values_of(own, metric, method=method)) for metric in columns)]
        for method in sorted({row.case.method for row in own}, reverse=True)
    )
    return markdown(["Method", *columns.values()], lines)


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
            *(cell(values_of(rows, m, **case._asdict())) for m in metrics),
        ]
        for case in cases
    )
    return markdown(["Model", "File", "Coverage, %", "Width, points", "Narrower by, %"], lines)


def speed(rows: Sequence[Row]) -> str:
    metrics = ("reviews_per_second", "speedup")
    lines = (
        [method, *(cell(values_of(rows, metric, method=method)) for metric in metrics), cpu]
        for method, cpu in {row.case.method: row.cpu for row in rows}.items()
    )
    return markdown(["Model", "Reviews a second", "Ratio", "CPU"], lines)
