"""The main job: read, predict, group, count, write."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from sentiport import folders, themes
from sentiport.errors import SentiportError
from sentiport.formats.reviews import read_reviews
from sentiport.formats.spreadsheet import csv_bytes
from sentiport.report.counts import ranked_themes
from sentiport.report.page import report_page
from sentiport.runtime.model import ModelSource, load
from sentiport.schema import SENTIMENTS, Prediction
from sentiport.text import sentence_around, sentence_cuts
from sentiport.version import __version__

RUN_FORMAT = 1
REPORT = "report.html"
_FACTS = "run.json"
_THEMES = "themes.csv"
_RUN_FILES = (REPORT, "reviews.csv", "mentions.csv", _THEMES, _FACTS)

_ANSWER_COLUMNS = {
    "sentiment": pl.String,
    "confidence": pl.Float64,
    **{f"p_{name}": pl.Float64 for name in SENTIMENTS},
    "status": pl.String,
}
_MENTION_COLUMNS = {
    **dict.fromkeys(("row", "start", "end"), pl.Int64),
    **dict.fromkeys(("aspect", "sentiment"), pl.String),
    "confidence": pl.Float64,
    "opinion": pl.String,
    **dict.fromkeys(("opinion_start", "opinion_end"), pl.Int64),
    **dict.fromkeys(("theme", "sentence"), pl.String),
}


@dataclass(frozen=True)
class Run:
    """What a run folder holds."""

    reviews: pl.DataFrame
    mentions: pl.DataFrame
    themes: pl.DataFrame
    facts: dict[str, Any]
    html: str

    def ranking(self) -> pl.DataFrame:
        """For each theme, how many reviews mention it: in all, and with each sentiment."""
        return ranked_themes(self.mentions)


def analyze(
    file: str | PathLike[str],
    out: str | PathLike[str] | None = None,
    *,
    model: ModelSource = None,
    text: str | Sequence[str] = (),
) -> Run:
    """Find the aspects and sentiment of a file of reviews. Writes a run folder if given `out`."""
    path = Path(file)
    reviews = read_reviews(path, text)
    edits = {} if out is None else _earlier_themes(Path(out), path)
    loaded = load(model)
    predictions = loaded.predict(reviews.texts, progress=True)

    terms = (themes.term_of(m.aspect) for p in predictions for m in p.mentions if m.aspect)
    theme_table = themes.group(terms, edits)
    review_table = _review_table(reviews.table, predictions)
    mention_table = _mention_table(reviews.texts, predictions, theme_table)
    with path.open("rb") as stream:
        sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
    facts = {
        "sentiport": __version__,
        "format": RUN_FORMAT,
        "input": {"name": path.name, "sha256": sha256, "rows": len(predictions)},
        "columns": {"text": reviews.text_columns},
        "model": {"name": loaded.name, "method": loaded.bundle.method, "id": loaded.bundle.id},
        "counts": dict(sorted(Counter(p.status for p in predictions).items())),
    }
    page = report_page(reviews.texts, review_table, mention_table, facts)
    run = Run(review_table, mention_table, theme_table, facts, page)
    if out is not None:
        tables = map(csv_bytes, (run.reviews, run.mentions, run.themes))
        contents = (page.encode(), *tables, (json.dumps(facts, indent=2) + "\n").encode())
        folders.write_folder(Path(out), dict(zip(_RUN_FILES, contents, strict=True)), _FACTS)
    return run


def _earlier_themes(out: Path, source: Path) -> dict[str, str]:
    """Check, before any work, that `out` may be written, and take up the user's edits in it."""
    folders.check_writable(out, _FACTS)
    if any((out / name).exists() and (out / name).samefile(source) for name in _RUN_FILES):
        raise SentiportError(f"The results would overwrite {source}. Give another --out.")
    return themes.read_edits(out / _THEMES) if (out / _THEMES).exists() else {}


def _review_table(table: pl.DataFrame, predictions: Sequence[Prediction]) -> pl.DataFrame:
    rows = [
        (p.sentiment, p.confidence, *map(p.probabilities.get, SENTIMENTS), p.status)
        for p in predictions
    ]
    ours = {"row", *_ANSWER_COLUMNS}
    renamed = {}
    for name in table.columns:
        # Spreadsheets and databases do not tell "Status" from "status".
        if name.casefold() in ours:
            renamed[name] = f"input_{name}"
            while renamed[name] in table.columns:
                renamed[name] = f"input_{renamed[name]}"
    answers = pl.DataFrame(rows, schema=_ANSWER_COLUMNS, orient="row")
    numbers = pl.DataFrame({"row": range(1, len(rows) + 1)})
    return numbers.hstack(table.rename(renamed)).hstack(answers)


def _mention_table(
    texts: Sequence[str], predictions: Sequence[Prediction], theme_table: pl.DataFrame
) -> pl.DataFrame:
    theme_of = dict(theme_table.select("term", "theme").iter_rows())
    rows = []
    for row, (text, prediction) in enumerate(zip(texts, predictions, strict=True), start=1):
        cuts = sentence_cuts(text) if prediction.mentions else []
        for m in prediction.mentions:
            theme = theme_of.get(themes.term_of(m.aspect)) or None
            sentence = text[slice(*sentence_around(text, cuts, m.start, m.end))]
            verdict = (m.sentiment, m.confidence, m.opinion, m.opinion_start, m.opinion_end)
            rows.append((row, m.start, m.end, m.aspect, *verdict, theme, sentence))
    return pl.DataFrame(rows, schema=_MENTION_COLUMNS, orient="row")
