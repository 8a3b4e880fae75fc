"""Cross-domain review sentiment on TDAN's twenty pairs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path

from sentiport import metrics
from sentiport.benchmark import auto, references
from sentiport.benchmark.corpus import CONTEXT_VECTORS, tdan_vectors
from sentiport.benchmark.published import DOCUMENT_PAIRS
from sentiport.benchmark.results import Case, Results, Row, chosen, recipe_of
from sentiport.benchmark.workers import Figures, run_cases
from sentiport.formats import public_data
from sentiport.runtime.model import Model, load
from sentiport.runtime.tdan import TdanPredictor
from sentiport.schema import Prediction
from sentiport.text import Words
from sentiport.topics import SOURCE, TARGET
from sentiport.training.networks.tdan import TdanShape
from sentiport.training.selection import hold_out
from sentiport.training.tdan import PRESETS, TdanSettings, WordSource, fit_tdan
from sentiport.training.vectors import read_vectors

METHODS = ("auto", "tdan", "dann", "linear")
VARIANTS = {
    "": PRESETS["compact"],
    "paper-preset": PRESETS["paper"],
    "tdan-f": TdanSettings(TdanShape(interactive=False)),
    "tdan-minus": TdanSettings(TdanShape(specific_layers=0)),
    "source-only": TdanSettings(adversary=False),
    "aspect-words": PRESETS["compact"],
    "non-pivot-words": PRESETS["compact"],
}
# Each protocol, and the domain whose held-out labels choose the weights under it.
PROTOCOLS = {"paper": "target", "unsupervised": "source"}
_NON_PIVOT_RATIO = 3


def run(
    data: Path,
    out: Path,
    methods: Sequence[str] = (),
    pairs: Sequence[str] = (),
    seeds: Sequence[int] = (),
    variants: Sequence[str] = (),
) -> list[Row]:
    methods = chosen("--method", methods, [*METHODS, "source-only"])
    methods = methods or (["tdan"] if variants else METHODS)
    recipes = {
        Case.of(method, variant, _protocols(method)[0], pair, seed): _recipe(method, variant)
        for seed in seeds or [0]
        for method in methods
        for variant in (method == "tdan" and chosen("--variants", variants, VARIANTS)) or [""]
        for pair in chosen("--pairs", pairs, DOCUMENT_PAIRS) or DOCUMENT_PAIRS
    }
    results = Results(out)
    given = {c: [c._replace(protocol=name) for name in _protocols(c.method)] for c in recipes}
    missing = {
        case: recipe
        for case, recipe in recipes.items()
        if not all(results.has(each, recipe) for each in given[case])
    }
    vectors = tdan_vectors(data, out) if any(c.method == "tdan" for c in missing) else None
    run_cases(partial(_measure, data, out, vectors), missing, results)
    return results.of([each for cases in given.values() for each in cases])


def _protocols(method: str) -> list[str]:
    return ["unsupervised"] if method in auto.METHODS else list(PROTOCOLS)


def _recipe(method: str, variant: str) -> str:
    if method in auto.METHODS:
        return auto.REVIEW_RECIPE
    if method == "tdan":
        starter = load().bundle.id if variant == "aspect-words" else None
        return recipe_of(asdict(VARIANTS[variant]), CONTEXT_VECTORS, starter)
    return recipe_of(references.DANN if method == "dann" else references.LINEAR)


def _measure(data: Path, results: Path, vectors: Path | None, case: Case) -> Figures:
    if case.method in auto.METHODS:
        return auto.measure_reviews(data, results, case)
    seed = int(case.seed)
    source, source_held_out = hold_out(public_data.documents(data, case.source), seed)
    development, test = public_data.split_documents(data, case.target)
    held_out = {"source": source_held_out, "target": development}
    # Sorted, so that not even their order carries the target's labels.
    target = sorted(example.text for example in development + test)
    texts = [example.text for example in test]

    answers: Mapping[str, list[Prediction]]
    if case.method == "linear":
        answers = dict.fromkeys(held_out, references.linear(source, texts))
    elif case.method == "dann":
        answers = references.dann(source, held_out, target, texts, seed)
    else:
        assert vectors is not None
        words = _word_source(case.variant, [example.text for example in source], target)
        settings = VARIANTS[case.variant]
        bundles = fit_tdan(source, held_out, target, read_vectors(vectors), settings, seed, words)
        distinct = {bundle.id: bundle for bundle in bundles.values()}
        by_id = {key: _predict(Model(bundle), words, texts) for key, bundle in distinct.items()}
        answers = {name: by_id[bundle.id] for name, bundle in bundles.items()}
    return {
        case._replace(protocol=protocol): {
            "accuracy": metrics.score(test, answers[name])["accuracy"]
        }
        for protocol, name in PROTOCOLS.items()
    }


def _predict(model: Model, words: WordSource | None, texts: Sequence[str]) -> list[Prediction]:
    if words and isinstance(model.predictor, TdanPredictor):
        model.predictor.specific_words = lambda text: words(text, TARGET)
    return model.predict(texts)


def _word_source(variant: str, source: Sequence[str], target: Sequence[str]) -> WordSource | None:
    """The paper's rivals to topic words."""
    if variant == "aspect-words":
        return lambda words, _: _aspect_words(words.text)
    if variant == "non-pivot-words":
        reviews_with = {
            side: Counter(word for text in texts for word in set(Words.of(text).forms()))
            for side, texts in ((SOURCE, source), (TARGET, target))
        }
        return lambda words, side: [
            word
            for word in dict.fromkeys(words.forms())
            if reviews_with[side][word] >= _NON_PIVOT_RATIO * (reviews_with[-side][word] + 1)
        ]
    return None


@cache
def _aspect_words(text: str) -> list[str]:
    named = " ".join(mention.aspect for mention in _starter().predict([text])[0].mentions)
    return list(dict.fromkeys(Words.of(named).forms()))


_starter = cache(load)
