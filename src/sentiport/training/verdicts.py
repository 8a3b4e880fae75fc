"""Whole-review sentiment as a linear head on a frozen encoder's states, self-trained on the target.

Nothing below the head moves, so each review is read once, and a fit takes seconds.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import onnx
from onnx import numpy_helper
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from sentiport.arrays import Array
from sentiport.bundle import NETWORK, Bundle
from sentiport.schema import SENTIMENTS, Sentiment
from sentiport.training.networks.encoder import NEVER, VOTES
from sentiport.training.states import HEAD_WEIGHT

LOOSENESS = 0.002  # scikit-learn's C, for states of unit variance.
ROUNDS = 4
SOURCE_WEIGHT = 0.3
# A rating is disbelieved where the text is this surely of the opposite sentiment.
_CONTRADICTION = 0.9


@dataclass(frozen=True)
class Head:
    weights: Array  # (H, 3 sentiments)
    bias: Array  # (3,)

    def probabilities(self, states: Array) -> Array:
        return np.asarray(softmax(states @ self.weights + self.bias, axis=1))

    def put_in(self, bundle: Bundle) -> Bundle:
        """The exported model with this head for its words' votes."""
        model = onnx.load_from_string(bundle.files[NETWORK])
        new = {HEAD_WEIGHT: self.weights, "network.word_head.bias": self.bias}
        for tensor in model.graph.initializer:
            values = numpy_helper.to_array(tensor).copy()
            if tensor.name in new:
                values[..., VOTES] = new[tensor.name]
            elif tensor.name == "network.review_bar":
                values[:] = 0
            else:
                continue
            tensor.CopyFrom(numpy_helper.from_array(values, tensor.name))
        settings = bundle.settings | {"decoder": bundle.settings["decoder"] | {"reviews": True}}
        files = bundle.files | {NETWORK: model.SerializeToString()}
        return replace(bundle, settings=settings, files=files)


def believable(rated: Sentiment | None, probabilities: Array) -> Sentiment | None:
    """A rating's sentiment, unless the text plainly says the opposite: "great app", one star."""
    if rated in ("positive", "negative"):
        opposite = probabilities[2 - SENTIMENTS.index(rated)]
        return None if opposite >= _CONTRADICTION else rated
    return rated


def fit_head(states: Array, labels: Sequence[Sentiment], weights: Array | None = None) -> Head:
    mean = states.mean(axis=0)
    scale = (states - mean).std() or 1
    # With few labels, the usual penalty would leave only the commonest class.
    model = LogisticRegression(C=max(LOOSENESS, 5 / len(states)), max_iter=300, tol=1e-3)
    model.fit((states - mean) / scale, list(map(SENTIMENTS.index, labels)), weights)
    head = Head(np.zeros((states.shape[1], 3)), np.full(3, NEVER))
    head.bias[model.classes_] = 0
    scored = model.classes_[-len(model.coef_) :]  # Of two classes, only the second has a row.
    head.weights[:, scored] = model.coef_.T / scale
    head.bias[scored] = model.intercept_ - mean @ head.weights[:, scored]
    return head


def self_trained(
    head: Head,
    source: Array,
    labels: Sequence[Sentiment],
    target: Array,
    rated: Sequence[Sentiment | None],
) -> Head:
    """Refit to the source's labels and to its own on the target, or to believable ratings."""
    first = head.probabilities(target)
    stars = list(map(believable, rated, first))
    weights = np.r_[np.full(len(source), SOURCE_WEIGHT), np.ones(len(target))]
    leanings = zip(stars, _negativity(head, target) > 0, strict=True)
    negative = np.mean(
        [lean if s in (None, "neutral") else s == "negative" for s, lean in leanings]
    )
    for _ in range(ROUNDS):
        said = head.probabilities(target).argmax(axis=1)
        own = [star or SENTIMENTS[best] for star, best in zip(stars, said, strict=True)]
        head = fit_head(np.r_[source, target], [*labels, *own], weights)
        # Left alone, self-training starves the rarer class. So the share that leans negative stays
        # what the ratings, or else the first head, made it.
        if 0 < negative < 1:
            head.bias[2] -= np.quantile(_negativity(head, target), 1 - negative)
    return head


def _negativity(head: Head, states: Array) -> Array:
    logits: Array = states @ head.weights + head.bias
    return logits[:, 2] - logits[:, 0]
