"""Pretrained word vectors, for the networks that read whole words."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from gensim.models import KeyedVectors, Word2Vec
from gensim.utils import open as gensim_open
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize
from tokenizers import Tokenizer
from torch import Tensor

from sentiport.arrays import Array
from sentiport.bundle import Bundle
from sentiport.errors import SentiportError, first_line
from sentiport.runtime.model import load
from sentiport.text import Words, plain_form
from sentiport.training import batches, loop
from sentiport.training.encoder import Encoder
from sentiport.training.export import recover_encoder
from sentiport.training.states import map_states

_WIDTH = 100
_MOST_WORDS_READ = 400_000
_MOST_UNSEEN_WORDS = 40_000
_COMMON = 5
WORD2VEC = {"vector_size": _WIDTH, "sg": 1, "window": 3, "min_count": 3, "epochs": 4}


@dataclass(frozen=True)
class WordVectors:
    words: Sequence[str]  # The commonest first.
    vectors: Array

    def kept_with(self, seen: Set[str]) -> list[str]:
        """The words that a model keeps: those seen in training, then the commonest others."""
        return sorted(seen) + [word for word in self.words[:_MOST_UNSEEN_WORDS] if word not in seen]

    def table(self, words: Sequence[str], spread: float = 0.25) -> Tensor:
        """The rows for `Vocabulary(words)`. A word with no vector is random within `spread`."""
        known = {word: row for row, word in enumerate(self.words)}
        rows = torch.tensor([-1, *(known.get(word, -1) for word in words)])
        fresh = torch.empty(len(rows), self.vectors.shape[1]).uniform_(-spread, spread)
        return torch.where(rows[:, None] >= 0, torch.from_numpy(self.vectors)[rows], fresh)


def read_vectors(path: Path) -> WordVectors:
    """word2vec's text or binary (.bin) format, fastText's .vec, or GloVe's text."""
    binary = ".bin" in path.suffixes
    try:
        # gensim takes a string for an address to fetch, but opens a Path as a local file.
        local = path.resolve(strict=True)
        with gensim_open(local, "rb") as file:
            has_header = all(field.isdigit() for field in file.readline(100).split())
        keyed = KeyedVectors.load_word2vec_format(
            local, binary=binary, no_header=not has_header, limit=_MOST_WORDS_READ
        )
    except (OSError, ValueError, EOFError, NotImplementedError) as error:
        raise SentiportError(
            f"Cannot read word vectors from {path}: {first_line(error)}. "
            "Give a file in word2vec's or GloVe's format."
        ) from error
    rows: dict[str, int] = {}
    for row, word in enumerate(keyed.index_to_key):
        rows.setdefault(plain_form(word or " "), row)
    return WordVectors(list(rows), keyed.vectors[list(rows.values())])


def train_word2vec(sentences: Sequence[Sequence[str]], path: Path) -> None:
    """Skip-gram vectors, in one thread so that they are the same every time."""
    model = Word2Vec(sentences, **WORD2VEC, workers=1, seed=0)
    model.wv.save_word2vec_format(path, binary=True)


def starter_vectors(texts: Iterable[str]) -> WordVectors:
    """What the starter makes of each word alone: the texts' words, and those in its vocabulary."""
    encoder = recover_encoder(load().bundle)
    used = (form for text in texts for form in Words.of(text).forms())
    words = list(dict.fromkeys([*whole_words(encoder), *used]))
    # At about the length that word2vec's vectors have.
    return WordVectors(words, 3 * principal_directions(embed(encoder, words), _WIDTH))


def context_vectors(bundle: Bundle, texts: Iterable[str], width: int) -> WordVectors:
    """Each word's mean state in an exported encoder, over its uses in the texts."""
    sums: dict[str, Array] = {}
    counts: Counter[str] = Counter()
    readable = list(filter(None, map(Words.of, texts)))
    for forms, states in map_states(bundle, readable, lambda w, _, states: (w.forms(), states)):
        counts.update(forms)
        for form, state in zip(forms, states, strict=True):
            sums[form] = sums.get(form, 0) + state
    words, uses = zip(*counts.most_common(), strict=True)
    times = np.array(uses)[:, None]
    means = np.stack([sums[word] for word in words]) / times
    pca = PCA(width, svd_solver="covariance_eigh").fit(means[times[:, 0] >= _COMMON])
    # A rare word's mean says more about its few texts than about itself, so it is shrunk.
    vectors = pca.transform(means) * times / (times + 2)
    scale = 3 / np.sqrt(pca.explained_variance_.sum())
    return WordVectors(words, (scale * vectors).astype(np.float32))


def write_vectors(vectors: WordVectors, path: Path) -> None:
    keyed = KeyedVectors(vectors.vectors.shape[1])
    keyed.add_vectors(list(vectors.words), vectors.vectors)
    keyed.expandos["count"] = np.arange(len(keyed), 0, -1)  # gensim writes in this order.
    keyed.save_word2vec_format(path, binary=True)


def whole_words(encoder: Encoder) -> dict[str, int]:
    """The English words in an encoder's vocabulary and their ids, the commonest first."""
    ids = Tokenizer.from_str(encoder.tokenizer_json).get_vocab()
    return {w: ids[w] for w in sorted(ids, key=ids.__getitem__) if w.isalpha() and w.isascii()}


def embed(encoder: Encoder, phrases: Sequence[str]) -> Array:
    """The encoder's summed output for each word or sentence, read as a text of its own."""
    rows = [encoder.splitter.rows(Words.of(phrase) or Words.of("."))[0] for phrase in phrases]
    states = torch.empty(len(rows), encoder.network.backbone.config.hidden_size)
    with torch.no_grad(), loop.mixed_precision(encoder.device):
        for group in batches.by_length(range(len(rows)), lambda index: [rows[index]], 4096):
            inputs = encoder.inputs([rows[index] for index in group])
            tokens = encoder.network.backbone(inputs.token_ids, attention_mask=inputs.token_mask)[0]
            states[group] = (tokens * inputs.token_mask[..., None]).sum(1).float().cpu()
    return states.numpy()


def principal_directions(vectors: Array, width: int) -> Array:
    """The leading principal components, as vectors of length 1."""
    principal = PCA(width, svd_solver="covariance_eigh").fit_transform(normalize(vectors))
    return np.asarray(normalize(principal), np.float32)
