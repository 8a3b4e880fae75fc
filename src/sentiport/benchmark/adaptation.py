"""What `adapt` adds to the starter model: from text alone, with ratings, and with a few labels."""

import random
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from sentiport import metrics
from sentiport.benchmark.results import Case, Results, Row, chosen, recipe_of
from sentiport.benchmark.starter import clear
from sentiport.benchmark.workers import Figures, run_cases
from sentiport.formats import public_data
from sentiport.formats.labels import read_labels
from sentiport.runtime.model import Model, load
from sentiport.schema import Example
from sentiport.text import fingerprint
from sentiport.training.adaptation import adapt_auto
from sentiport.training.auto import AutoSettings

# Other texts of each aspect test set's domain.
_TRAINING_FILES = {
    "book": "dmaste/rated/book.txt.gz",
    "grocery": "dmaste/rated/grocery.txt.gz",
    "2014_laptops": "aspects/laptop_train.txt",
    "2016_restaurants_english": "semeval/2016_restaurants_english_train.xml",
}
_RATED_SETS = ("yelp_businesses", "google_play_bank_app")
PROTOCOLS = {
    "no-labels": (*_TRAINING_FILES, "dvd", *_RATED_SETS),
    "ratings": _RATED_SETS,
    **{f"{n}-labels": ("2014_laptops", "2016_restaurants_english") for n in (25, 50, 200)},
}
_MOST_TEXTS = 1500


def run(data: Path, out: Path, protocols: Sequence[str] = ()) -> list[Row]:
    recipe = recipe_of(load().bundle.id, asdict(AutoSettings()))
    cases = [
        Case("auto", "", protocol, "", target, "0")
        for protocol in chosen("--protocol", protocols, PROTOCOLS) or PROTOCOLS
        for target in PROTOCOLS[protocol]
    ]
    results = Results(out)
    missing = {case: recipe for case in cases if not results.has(case, recipe)}
    run_cases(partial(_measure, data), missing, results)
    return results.of(cases)


def _measure(data: Path, case: Case) -> Figures:
    rng = random.Random(int(case.seed))
    if case.target in _TRAINING_FILES:
        test = public_data.starter_aspect_tests(data)[case.target]
        pool = read_labels(data / _TRAINING_FILES[case.target])
    else:
        rated = public_data.starter_review_tests(data)[case.target]
        texts = list(dict.fromkeys(example.text for example in rated))
        scored = set(rng.sample(texts, len(texts) // 2))
        test, pool = clear([e for e in rated if e.text in scored]), rated
    barred = {fingerprint(example.text) for example in test}
    pool = list({e.text: e for e in pool if fingerprint(e.text) not in barred}.values())
    pool = rng.sample(pool, min(len(pool), _MOST_TEXTS))

    count = case.protocol.partition("-")[0]
    labels = pool[: int(count)] if count.isdecimal() else []
    target = [Example(e.text, e.sentiment if case.protocol == "ratings" else None) for e in pool]
    models = {"auto": adapt_auto(labels, target, None, int(case.seed), None)}
    if case.protocol == "no-labels":
        models["starter"] = load()
    return {case._replace(method=name): _figures(model, test) for name, model in models.items()}


def _figures(model: Model, test: Sequence[Example]) -> dict[str, float]:
    answers = model.predict(example.text for example in test)
    if test[0].mentions is None:
        return {"accuracy": metrics.polarity_recall(test, answers)}
    return {"ads_f1": metrics.score(test, answers)["ads_f1"]}
