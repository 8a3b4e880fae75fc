"""The default adaptation on the two papers' pairs and across languages, from plain encoders."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from sentiport import metrics
from sentiport.arrays import Array
from sentiport.benchmark.cache import kept
from sentiport.benchmark.results import Case, recipe_of
from sentiport.benchmark.workers import Figures
from sentiport.bundle import Bundle
from sentiport.formats import public_data
from sentiport.runtime.model import Model
from sentiport.schema import SENTIMENTS, Example, Prediction
from sentiport.text import Words
from sentiport.training import auto, verdicts
from sentiport.training.auto import AutoSettings, Job
from sentiport.training.export import export_encoder
from sentiport.training.selection import hold_out
from sentiport.training.states import review_states

METHODS = ("auto", "source-only")
_ASPECT_ENCODER = "FacebookAI/roberta-base"
_SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_REVIEW_ENCODER = "intfloat/e5-base-v2"
# Each takes one part out of the recipe, with the small encoder.
VARIANTS = {
    "": AutoSettings(),
    "small": AutoSettings(),
    "small-no-swapping": AutoSettings(swapped_words=0),
    "small-no-decoys": AutoSettings(decoys=False),
    "small-no-mining-rate": AutoSettings(mining_rate=None),
    "small-no-highest-rate": AutoSettings(highest_rate=None),
}
REVIEW_RECIPE = recipe_of(
    _REVIEW_ENCODER, verdicts.LOOSENESS, verdicts.ROUNDS, verdicts.SOURCE_WEIGHT
)
_REVIEWS_CHECKED = 8


def aspect_recipe(case: Case) -> str:
    return recipe_of(_encoder(case), asdict(VARIANTS[case.variant]))


def measure_aspects(data: Path, results: Path, case: Case) -> Figures:
    """Both methods' figures, as one run gives the model before and after it meets the target."""

    def split(domain: str, name: str) -> list[Example]:
        if case.protocol == "cross-lingual":
            return public_data.restaurants(data, domain, name)
        return public_data.aspects(data, domain, name, only_with_aspects=case.protocol == "paper")

    name, seed = _encoder(case), int(case.seed)
    target = [Example(text) for text in dict.fromkeys(e.text for e in split(case.target, "train"))]
    job = Job(*hold_out(split(case.source, "train"), seed), target, seed, VARIANTS[case.variant])
    source = kept(
        results,
        f"{case.source}.safetensors",
        [name, case.protocol, seed, job.settings.source_words],
        lambda path: auto.fit_source(name, job._replace(checkpoints=lambda _: path)),
    )
    before, after = auto.from_encoder(name, job._replace(checkpoints={"source": source}.get))

    test = split(case.target, "test")
    models = {"auto": after} | ({"source-only": before} if case.variant in ("", "small") else {})
    return {
        case._replace(method=method): metrics.score(
            test, Model(bundle).predict(e.text for e in test)
        )
        for method, bundle in models.items()
    }


def measure_reviews(data: Path, results: Path, case: Case) -> Figures:
    """Every pair's model is one encoder under another head, so each domain is read only once."""
    seed = int(case.seed)

    def export(folder: Path) -> None:
        export_encoder(*auto.fit_source(_REVIEW_ENCODER, Job((), (), ()))).save(folder)

    bundle = Bundle.load(kept(results, "encoder.model", _REVIEW_ENCODER, export))

    def states_of(domain: str) -> dict[str, Array]:
        texts = sorted({example.text for example in public_data.documents(data, domain)})

        def read(path: Path) -> None:
            np.save(path, review_states(bundle, list(map(Words.of, texts))))

        states = np.load(kept(results, f"{domain}.npy", _REVIEW_ENCODER, read))
        return dict(zip(texts, states, strict=True))

    of_source, of_target = states_of(case.source), states_of(case.target)
    source, _ = hold_out(public_data.documents(data, case.source), seed)
    states = np.stack([of_source[example.text] for example in source])
    labels = [example.sentiment for example in source if example.sentiment]
    first = verdicts.fit_head(states, labels)
    target = np.stack(list(of_target.values()))
    adapted = verdicts.self_trained(first, states, labels, target, [None] * len(target))

    _, test = public_data.split_documents(data, case.target)
    tested = np.stack([of_target[example.text] for example in test])
    figures = {}
    for method, head in zip(METHODS, (adapted, first), strict=True):
        probabilities = head.probabilities(tested)
        _check(head.put_in(bundle), test, probabilities)
        answers = [Prediction(SENTIMENTS[best]) for best in probabilities.argmax(axis=1)]
        figures[case._replace(method=method)] = {
            "accuracy": metrics.score(test, answers)["accuracy"]
        }
    return figures


def _check(bundle: Bundle, test: Sequence[Example], probabilities: Array) -> None:
    """The exported model must say what its head says of the kept states."""
    spread = slice(None, None, len(test) // _REVIEWS_CHECKED)
    answers = Model(bundle).predict(example.text for example in test[spread])
    said = [list(answer.probabilities.values()) for answer in answers]
    np.testing.assert_allclose(said, probabilities[spread], atol=0.01)


def _encoder(case: Case) -> str:
    if case.protocol == "cross-lingual":
        return _MULTILINGUAL_ENCODER
    return _SMALL_ENCODER if case.variant else _ASPECT_ENCODER
