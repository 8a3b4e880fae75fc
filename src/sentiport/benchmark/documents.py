"""Cross-domain review sentiment on TDAN's twenty pairs."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path

from sentiport import metrics
from sentiport.benchmark import references
from sentiport.benchmark.corpus import review_vectors
from sentiport.benchmark.published import DOCUMENT_PAIRS
from sentiport.benchmark.results import Case, Results, Row, chosen, recipe_of
from sentiport.benchmark.workers import Figures, run_cases
from sentiport.formats import public_data
from sentiport.runtime.model import Model, load
from sentiport.runtime.tdan import TdanPredictor
from sentiport.schema import Example, Prediction
from sentiport.text import Words
from sentiport.topics import SOURCE, TARGET
from sentiport.training.networks.tdan import TdanShape
from sentiport.training.selection import hold_out
from sentiport.training.tdan import PRESETS, TdanSettings, WordSource, fit_tdan
from sentiport.training.vectors import WORD2VEC, read_vectors

METHODS = ("tdan", "dann", "linear")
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
_DEVELOPMENT_PER_CLASS = 500
_NON_PIVOT_RATIO = 3


def run(
    data: Path,
    out: Path,
    methods: Sequence[str] = (),
    pairs: Sequence[str] = (),
    seeds: Sequence[int] = (),
    variants: Sequence[str] = (),
) -> list[Row]:
    methods = chosen("--method", methods, METHODS) or (["tdan"] if variants else METHODS)
    recipes = {
        Case.of(method, variant, "paper", pair, seed): _recipe(method, variant)
        for seed in seeds or [0]
        for method in methods
        for variant in (method == "tdan" and chosen("--variants", variants, VARIANTS)) or [""]
        for pair in chosen("--pairs", pairs, DOCUMENT_PAIRS) or DOCUMENT_PAIRS
    }
    results = Results(out)
    both = {case: [case._replace(protocol=name) for name in PROTOCOLS] for case in recipes}
    missing = {
        case: recipe
        for case, recipe in recipes.items()
        if not all(results.has(each, recipe) for each in both[case])
    }
    vectors = review_vectors(data, out) if any(c.method == "tdan" for c in missing) else None
    run_cases(partial(_measure, data, vectors), missing, results)
    return results.of([each for cases in both.values() for each in cases])


def split(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """The paper's 1,000 development and 5,000 test reviews, both balanced and always the same."""
    development, test = [], []
    for sentiment in ("positive", "negative"):
        own = [example for example in examples if example.sentiment == sentiment]
        random.Random(0).shuffle(own)
        development += own[:_DEVELOPMENT_PER_CLASS]
        test += own[_DEVELOPMENT_PER_CLASS:]
    return development, test


def _recipe(method: str, variant: str) -> str:
    if method == "tdan":
        starter = load().bundle.id if variant == "aspect-words" else None
        return recipe_of(asdict(VARIANTS[variant]), WORD2VEC, starter)
    return recipe_of(references.DANN if method == "dann" else references.LINEAR)


def _measure(data: Path, vectors: Path | None, case: Case) -> Figures:
    seed = int(case.seed)
    source, source_held_out = hold_out(public_data.documents(data, case.source), seed)
    development, test = split(public_data.documents(data, case.target))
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
        answers = {name: _predict(Model(bundle), words, texts) for name, bundle in bundles.items()}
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
        starter = load()

        @cache
        def aspects(text: str) -> list[str]:
            named = " ".join(mention.aspect for mention in starter.predict([text])[0].mentions)
            return list(dict.fromkeys(Words.of(named).forms()))

        return lambda words, _: aspects(words.text)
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
