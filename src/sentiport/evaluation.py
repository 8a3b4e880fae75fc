"""Scoring a model against labels."""

import logging
from dataclasses import replace

from sentiport import language, metrics
from sentiport.errors import SentiportError
from sentiport.formats.labels import LabelFiles, read_label_files
from sentiport.runtime.model import ModelSource, load

log = logging.getLogger(__name__)


def evaluate(labels: LabelFiles, model: ModelSource = None) -> dict[str, float]:
    """Scores in percent, for the answers that both the labels and the model have.

    `ad_f1` and `ads_f1` are exact-match F1 of aspect spans, without and with their sentiment.
    `accuracy` and `macro_f1` are of whole reviews.
    """
    examples = read_label_files(labels)
    loaded = load(model)
    fresh = [e for e in examples if not (e.audited and loaded.learnt_from_audit(e.text))]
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
