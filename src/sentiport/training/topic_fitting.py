"""LDA over both domains, and which topics belong to one of them (TDAN's Algorithm 1)."""

import logging
from collections.abc import Sequence

import numpy as np
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from sentiport.errors import SentiportError
from sentiport.topics import SHARED, SOURCE, TARGET, TopicModel

log = logging.getLogger(__name__)

Documents = Sequence[Sequence[str]]
TOPICS = 50
_BOUND = 0.08
_FEWEST_DOCUMENTS = 5
_PASSES = 8
_MOST_DOCUMENTS = 4000


def fit_topics(
    source: Documents, target: Documents, seed: int, topics: int = TOPICS
) -> tuple[TopicModel, list[list[str]]]:
    """The topic model, and the domain-specific words of the source's then the target's texts."""
    documents = [*source, *target]
    counter = CountVectorizer(analyzer=_content_words, min_df=_FEWEST_DOCUMENTS)
    try:
        counts = counter.fit_transform(documents)
    except ValueError as error:
        raise SentiportError(
            f"The topic model has no vocabulary: no word but stop words is in {_FEWEST_DOCUMENTS} "
            "or more reviews. Give more or longer reviews."
        ) from error
    lda = LatentDirichletAllocation(topics, max_iter=_PASSES, random_state=seed)
    sample = np.random.default_rng(seed).permutation(len(documents))[:_MOST_DOCUMENTS]
    mixes = lda.fit(counts[sample]).transform(counts)

    lean = mixes[: len(source)].mean(axis=0) - mixes[len(source) :].mean(axis=0)
    sides = np.select([lean > _BOUND, lean < -_BOUND], [SOURCE, TARGET], SHARED)
    for side, name in ((SOURCE, "source"), (TARGET, "target")):
        if side not in sides:
            log.info("No topic leans %.2f to the %s; taking its most lopsided one.", _BOUND, name)
            sides[np.argsort(lean, kind="stable")[-1 if side == SOURCE else 0]] = side

    words, weights = counter.get_feature_names_out().tolist(), lda.components_.astype(np.float32)
    model = TopicModel(words, weights, lda.doc_topic_prior_, sides.tolist())
    owners = [SOURCE] * len(source) + [TARGET] * len(target)
    return model, list(map(model.specific_words, documents, owners, mixes))


def _content_words(document: Sequence[str]) -> list[str]:
    return [word for word in document if word.isalpha() and word not in ENGLISH_STOP_WORDS]
