"""How well themes match labelled complaints and categories, beside plain clustering."""

import json
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence, Set
from itertools import pairwise
from pathlib import Path
from statistics import fmean

import polars as pl
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.preprocessing import normalize

from sentiport import metrics
from sentiport.answers import answer_table
from sentiport.arrays import Array
from sentiport.batches import Spool, rows
from sentiport.formats.labels import read_labels
from sentiport.reporting.summary import Summary, complaints_in
from sentiport.schema import Example, Mention, Prediction
from sentiport.text import Words, sentence_cuts
from sentiport.themes.findings import PERSON, REQUEST, term_of
from sentiport.themes.meanings import stem
from sentiport.themes.tables import themed
from sentiport.training.encoder import DEFAULT_ENCODER, Encoder
from sentiport.training.vectors import embed

Figures = dict[str, dict[str, float]]  # By method.


def complaints(summary: Summary) -> Figures:
    """The app's ten commonest labelled complaints against the themes of its whole report."""
    labels = json.loads(Path(__file__).with_name("app_complaints.json").read_bytes())
    truths = sorted(map(set, labels["complaints"].values()), key=len, reverse=True)[:10]
    sample = set(labels["rows"])
    said, low = summary.gather(
        rows(complaints_in), rows(lambda b: b.filter(pl.col("stars") <= 3).select("row", "text"))
    )
    said = said.filter(~pl.col("theme").str.contains(f"^({PERSON}|{REQUEST})"))
    ours = _matched(truths, said.select("row", "theme").iter_rows(), sample)

    # The rival is told which reviews have few stars, and gets its best number of clusters.
    numbers, sentences = zip(
        *(
            (row, text[a:b])
            for row, text in low.rows()
            for a, b in pairwise(sentence_cuts(text))
            if a < b
        ),
        strict=True,
    )
    vectors = _embedded(sentences)
    tries = (
        _matched(
            truths,
            zip(numbers, KMeans(k, random_state=0).fit_predict(vectors), strict=True),
            sample,
        )
        for k in (10, 20, 40, 80)
    )
    return {"themes": ours, "clustering": max(tries, key=lambda f: f["precision"] * f["recall"])}


def _matched(
    truths: Sequence[Set[int]], members: Iterable[tuple[int, Hashable]], sample: Set[int]
) -> dict[str, float]:
    """Each complaint, the commonest first, takes the one free group that fits it best."""
    groups: defaultdict[Hashable, set[int]] = defaultdict(set)
    for row, name in members:
        if row in sample:
            groups[name].add(row)
    free, precisions, recalls = list(groups.values()), [], []
    for truth in truths:
        best = max(free, key=lambda own: metrics.f1(truth, own), default=set())
        if best:
            free.remove(best)
        precisions.append(len(truth & best) / max(1, len(best)))
        recalls.append(len(truth & best) / len(truth))
    return {"precision": 100 * fmean(precisions), "recall": 100 * fmean(recalls)}


def grouping(data: Path, split: str = "test") -> Figures:
    """B-cubed F1 of SemEval's gold aspect terms against the entities of their categories."""
    train, test = (
        read_labels(data / f"semeval/2016_restaurants_english_{name}.xml")
        for name in ("train", split)
    )
    terms, entities = _terms(train)
    vectors = _embedded(terms)
    distance = max(
        (step / 20 for step in range(8, 18)),
        key=lambda distance: b_cubed(entities, _clusters(vectors, distance)),
    )

    terms, entities = _terms(test)
    mentions = [
        [
            Mention(m.start, m.end, e.text[m.start : m.end], m.sentiment, 1.0)
            for m in e.mentions or ()
        ]
        for e in test
    ]
    answers = answer_table([e.text for e in test], (Prediction(mentions=own) for own in mentions))
    listing = themed(Spool([answers])).themes
    theme_of = dict(listing.select("term", "theme").iter_rows())
    groups: dict[str, Sequence[Hashable]] = {
        "themes": [theme_of[term_of(term)] for term in terms],
        "lemmas": [tuple(map(stem, Words.of(term).forms())) for term in terms],
        "clustering": _clusters(_embedded(terms), distance),
    }
    return {method: {"b_cubed_f1": b_cubed(entities, found)} for method, found in groups.items()}


def b_cubed(truth: Sequence[Hashable], found: Sequence[Hashable]) -> float:
    pairs = list(zip(truth, found, strict=True))
    both, of_truth, of_found = Counter(pairs), Counter(truth), Counter(found)
    precision = fmean(both[pair] / of_found[pair[1]] for pair in pairs)
    recall = fmean(both[pair] / of_truth[pair[0]] for pair in pairs)
    return 200 * precision * recall / (precision + recall)


def _terms(examples: Sequence[Example]) -> tuple[list[str], list[str]]:
    labels = [(example.text, label) for example in examples for label in example.mentions or ()]
    terms = [text[label.start : label.end] for text, label in labels]
    return terms, [label.category.partition("#")[0] for _, label in labels]


def _embedded(phrases: Sequence[str]) -> Array:
    vectors: Array = normalize(embed(Encoder.pretrained(DEFAULT_ENCODER), phrases))
    return vectors


def _clusters(vectors: Array, distance: float) -> list[int]:
    tree = AgglomerativeClustering(
        None, metric="cosine", linkage="average", distance_threshold=distance
    )
    return list(tree.fit_predict(vectors))
