"""Cross-domain aspect sentiment on SAL's ten pairs."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from sentiport import metrics
from sentiport.benchmark import auto
from sentiport.benchmark.corpus import sal_vectors
from sentiport.benchmark.published import ASPECT_PAIRS, LANGUAGE_PAIRS
from sentiport.benchmark.results import Case, Results, Row, chosen, recipe_of
from sentiport.benchmark.workers import Figures, run_cases
from sentiport.formats import public_data
from sentiport.runtime.model import Model, load
from sentiport.runtime.sal import SalPredictor, mentions_of
from sentiport.schema import Prediction
from sentiport.text import Words
from sentiport.training.lexicon import read_lexicon
from sentiport.training.sal import SalSettings, adapt_sal, doubting, fit_sal
from sentiport.training.selection import hold_out
from sentiport.training.vectors import WORD2VEC, read_vectors

VARIANTS = {
    "": SalSettings(),
    "source-only": SalSettings(memory=False, aligned=None),
    "target-only": SalSettings(memory=False, aligned=None),
    "dmi": SalSettings(aligned=None),
    "ad-al": SalSettings(selective=False),
    "ads-sal": SalSettings(aligned="unified"),
    # What `sentiport adapt --method sal` does with no --vectors and no --lexicon.
    "default-resources": SalSettings(),
}


def run(
    data: Path,
    out: Path,
    method: str,
    protocol: str,
    pairs: Sequence[str] = (),
    seeds: Sequence[int] = (),
    variants: Sequence[str] = (),
) -> list[Row]:
    chosen("--method", [method], ["sal", *auto.METHODS])
    sal = method == "sal"
    chosen("--protocol", [protocol], ["paper", "all"] + ["cross-lingual"] * (not sal))
    known = LANGUAGE_PAIRS if protocol == "cross-lingual" else ASPECT_PAIRS
    cases = [
        Case.of(method, variant, protocol, pair, seed)
        for seed in seeds or [0]
        for variant in chosen("--variants", variants, VARIANTS if sal else auto.VARIANTS) or [""]
        for pair in chosen("--pairs", pairs, known) or known
    ]
    recipes = {case: _recipe(case.variant) if sal else auto.aspect_recipe(case) for case in cases}
    results = Results(out)
    missing = {case: recipe for case, recipe in recipes.items() if not results.has(case, recipe)}
    if missing and sal:
        run_cases(partial(_measure, data, sal_vectors(data, out)), missing, results)
    elif missing:
        run_cases(partial(auto.measure_aspects, data, out), missing, results)
    return results.of(recipes)


def _recipe(variant: str) -> str:
    resources = load().bundle.id if variant == "default-resources" else WORD2VEC
    return recipe_of(asdict(VARIANTS[variant]), resources)


def _measure(data: Path, vectors: Path, case: Case) -> Figures:
    split = partial(public_data.aspects, data, only_with_aspects=case.protocol == "paper")
    seed = int(case.seed)
    target = [example.text for example in split(case.target, "train")]
    if case.variant == "default-resources":
        model = adapt_sal(split(case.source, "train"), target, seed=seed)
    else:
        # As in the paper, the source's test split chooses the weights. The target's never does.
        taught, held_out = split(case.source, "train"), split(case.source, "test")
        if case.variant == "target-only":
            taught, held_out = hold_out(split(case.target, "train"), seed)
        resources = read_vectors(vectors), read_lexicon(public_data.opinion_lexicons(data))
        model = Model(fit_sal(taught, held_out, target, *resources, VARIANTS[case.variant], seed))

    test = split(case.target, "test")
    assert isinstance(model.predictor, SalPredictor)
    texts = [Words.of(example.text) for example in test]
    readings = [model.predictor.read(words) for words in texts]

    def f1(metric: str, head: int, doubt: float = 0.0) -> float:
        answers = [
            Prediction(mentions=mentions_of(words, doubting(reading[head], doubt)))
            for words, reading in zip(texts, readings, strict=True)
        ]
        return metrics.score(test, answers)[metric]

    # The paper scores AD from the boundary head, and ADS from the unified head as `predict` does.
    # The plain figures undo our matching of the aspect rate.
    figures = {}
    for head, metric in enumerate(("ad_f1", "ads_f1")):
        figures[metric] = f1(metric, head)
        figures[f"plain_{metric}"] = f1(metric, head, -model.bundle.settings["doubts"][head])
    return {case: figures}
