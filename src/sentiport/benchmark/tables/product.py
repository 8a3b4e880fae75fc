"""The tables of the starter model, the report and the audit."""

from collections.abc import Sequence

from sentiport.benchmark.results import Row
from sentiport.benchmark.tables.cells import cell, markdown, values_of

_INTERFACES = {
    "analyze": "`analyze`, whole process",
    "frame": "`analyze` of a data frame",
    "predict": "`predict`",
    "predict-one": "`predict`, one text a call*",
    "http": "HTTP, batches of 500",
    "spark": "Spark, once started",
    "explain": "`explain`, with its page*",
    "report": "`report`, whole process",
    "audit": "`audit`, whole process",
    "sal": "`predict` with SAL*",
    "tdan": "`predict` with TDAN*",
}
_RIVALS = {"pipeline": "The pipeline", "distilbert-int8": "DistilBERT in int8", "vader": "VADER"}
_BOUNDS = {"network": "The starter's network alone", "int8-limit": "Its int8 limit"}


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


def _timings(rows: Sequence[Row], methods: dict[str, str]) -> str:
    def timing(method: str, size: str, kind: str) -> str:
        case = {"method": method, "protocol": size, "target": kind}
        rate, ratio = (values_of(rows, m, **case) for m in ("reviews_per_second", "speedup"))
        return f"{rate[0]:,.0f} ({ratio[0]:,.{int(ratio[0] < 100)}f}×)" if rate else "–"

    inputs = {(row.case.protocol, row.case.target) for row in rows if row.case.target}
    columns = sorted(inputs, key=lambda own: (own[1], int(own[0])))
    lines = ([name, *(timing(m, *own) for own in columns)] for m, name in methods.items())
    return markdown(["", *(f"{int(size):,} {kind}" for size, kind in columns)], lines)


def speed_interfaces(rows: Sequence[Row]) -> str:
    return _timings(rows, _INTERFACES)


def speed_references(rows: Sequence[Row]) -> str:
    return _timings(rows, _RIVALS | _BOUNDS)


def speed_accuracy(rows: Sequence[Row]) -> str:
    methods = {"predict-one": "The starter"} | _RIVALS
    scores = [cell(values_of(rows, "accuracy", method=method)) for method in methods]
    return markdown(list(methods.values()), [scores])


def speed_starts(rows: Sequence[Row]) -> str:
    starts = {"help": "`sentiport --help`", "first-answer": "Import, `load` and a first answer"}
    lines = ([name, cell(values_of(rows, "seconds", method=m), 2)] for m, name in starts.items())
    return markdown(["A new process", "Seconds"], lines)
