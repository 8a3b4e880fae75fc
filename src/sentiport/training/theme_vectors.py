"""The word vectors that group terms into themes, whichever model found the terms.

    python -m sentiport.training.theme_vectors DATA

Each word is embedded alone by a sentence encoder, so that themes need no second network.
"""

import random
from collections import Counter
from pathlib import Path

import numpy as np
import typer

from sentiport.text import Words
from sentiport.themes.meanings import VECTORS
from sentiport.training.encoder import DEFAULT_ENCODER, Encoder
from sentiport.training.starter import gather
from sentiport.training.vectors import embed, principal_directions, whole_words

_WIDTH = 128
_FEWEST_USES = 2


def main(data: Path) -> None:
    corpus = gather(data, random.Random(0))
    examples = corpus.public + corpus.written + corpus.rated + corpus.unlabelled
    uses = Counter(form for example in examples for form in Words.of(example.text).forms())
    encoder = Encoder.pretrained(DEFAULT_ENCODER)
    used = [w for w, count in uses.most_common() if count >= _FEWEST_USES and w[0].isalpha()]
    words = list(dict.fromkeys([*used, *whole_words(encoder)]))
    vectors = principal_directions(embed(encoder, words), _WIDTH)
    np.savez_compressed(
        VECTORS,
        words=np.frombuffer("\n".join(words).encode(), np.uint8),
        vectors=np.round(vectors * 127 / np.abs(vectors).max(axis=1, keepdims=True)).astype(
            np.int8
        ),
        rarity=-np.log([(uses[word] + 1) / uses.total() for word in words]).astype(np.float16),
    )


if __name__ == "__main__":
    typer.run(main)
