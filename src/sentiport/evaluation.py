"""Scoring a model against labels."""

import logging
from collections import Counter
from dataclasses import replace

from sentiport import language, metrics
from sentiport.errors import SentiportError
from sentiport.formats.labels import LabelFiles, read_label_files
from sentiport.runtime.model import Model, ModelSource, load
from sentiport.schema import Example

log = logging.getLogger(__name__)


def evaluate(labels: LabelFiles, model: ModelSource = None) -> dict[str, float]:
    """Scores in percent, for the answers that both the labels and the model have.

    `ad_f1` and `ads_f1` are exact-match F1 of aspect spans, without and with their sentiment.
    `accuracy` and `macro_f1` are of whole reviews.
    """
    examples = read_label_files(labels)
    loaded = load(model)
    fresh = _not_learnt_by(loaded, examples)
    if not fresh:
        raise SentiportError("Every checked row trained this model. Add rows with sentiport audit.")
    if len(fresh) < len(examples):
        log.info("Leaving out %d rows that trained this model.", len(examples) - len(fresh))
    answerable = [
        replace(
            example,
            sentiment=example.sentiment if loaded.judges_reviews else None,
            mentions=example.mentions if loaded.finds_aspects else None,
        )
        for example in fresh
    ]
    if not any(example.is_labelled for example in answerable):
        learnt = "whole reviews" if loaded.judges_reviews else "aspects"
        raise SentiportError(
            f"The model answers only for {learnt}, and the file has no such labels. "
            "Give other labels or another --model."
        )
    predictions = loaded.predict((e.text for e in fresh), progress=True)
    if foreign := sum(p.status == "other_language" for p in predictions):
        log.warning(
            "Texts in a language that the model does not know count as wrong: %d of %d. %s",
            foreign,
            len(predictions),
            language.ADVICE,
        )
    return metrics.score(answerable, predictions)


def _not_learnt_by(model: Model, examples: list[Example]) -> list[Example]:
    """Without the audited rows that trained the model. The rest of a stratum take their weight."""
    fresh = [e for e in examples if not (e.audited and model.learnt_from_audit(e.text))]
    # The rows of one stratum share a weight.
    checked, kept = (Counter(e.weight for e in own if e.audited) for own in (examples, fresh))
    return [
        replace(e, weight=e.weight * checked[e.weight] / kept[e.weight]) if e.audited else e
        for e in fresh
    ]
