"""Prediction with an exported encoder network."""

from collections.abc import Sequence

import numpy as np

from sentiport.arrays import Array
from sentiport.bundle import NETWORK, Bundle
from sentiport.runtime.decoding import Decoder, Reading, joined
from sentiport.runtime.pieces import Row, Splitter
from sentiport.runtime.session import open_session
from sentiport.schema import AttentionMap, Prediction
from sentiport.text import Words

TOKENIZER = "tokenizer.json"


class EncoderPredictor:
    def __init__(self, bundle: Bundle) -> None:
        self.decoder = Decoder(**bundle.settings["decoder"])
        self.judges_reviews, self.finds_aspects = self.decoder.reviews, self.decoder.aspects
        self.splitter = Splitter(bundle.files[TOKENIZER].decode())
        self._session = open_session(bundle.files[NETWORK])

    def predict(self, words: Words) -> Prediction:
        return self.decoder.decode(words, self.read(words))

    def attention(self, words: Words) -> list[AttentionMap]:
        """None: this network names the opinion words behind each of its answers."""
        return []

    def read(self, words: Words) -> Reading:
        return Reading._make(self.outputs(words))

    def outputs(self, words: Words) -> Sequence[Array]:
        """Each of the network's outputs, with a row for every word."""
        rows = self.splitter.rows(words)
        return joined([row.window for row in rows], list(map(self.run, rows)))

    def run(self, row: Row) -> list[Array]:
        # One window a call: int8 activations are scaled over a whole input, so in a batch a
        # text's scores would depend on its neighbours.
        inputs = {
            "token_ids": np.array([row.token_ids], np.int64),
            "word_starts": np.array([row.word_starts], np.int64),
        }
        return [output[0] for output in self._session.run(None, inputs)]
