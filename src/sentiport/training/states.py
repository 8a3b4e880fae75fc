"""What an exported encoder makes of each word, before its heads."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

import numpy as np
import onnx
from tqdm.auto import tqdm

from sentiport.arrays import Array
from sentiport.bundle import NETWORK, Bundle
from sentiport.runtime.decoding import Reading
from sentiport.runtime.encoder import EncoderPredictor
from sentiport.runtime.model import usable_cores
from sentiport.text import Words

Result = TypeVar("Result")

HEAD_WEIGHT = "network.word_head.weight.T"


def map_states(
    bundle: Bundle, texts: Sequence[Words], digest: Callable[[Words, Reading, Array], Result]
) -> Iterator[Result]:
    """`digest` of each text, its reading and its words' states (W, H): too many to keep."""
    model = onnx.load_from_string(bundle.files[NETWORK])
    [head] = (node for node in model.graph.node if HEAD_WEIGHT in node.input)
    model.graph.output.add(name=head.input[0])
    opened = replace(bundle, files=bundle.files | {NETWORK: model.SerializeToString()})
    predictor = EncoderPredictor(opened)

    def read(words: Words) -> Result:
        *reading, states = predictor.outputs(words)
        return digest(words, Reading._make(reading), states)

    with ThreadPoolExecutor(usable_cores()) as pool:
        yield from tqdm(pool.map(read, texts), "Reading", len(texts), leave=False, disable=None)


def review_states(bundle: Bundle, texts: Sequence[Words]) -> Array:
    """One row a text. The network's verdict on a text is a linear function of its row."""

    def pooled(_: Words, reading: Reading, states: Array) -> Array:
        mean: Array = reading.weights @ states / reading.weights.sum()
        return mean

    return np.stack(list(map_states(bundle, texts, pooled)))
