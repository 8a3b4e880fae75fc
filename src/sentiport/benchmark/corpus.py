"""The word vectors of the reproduced papers, whose own cannot be had: word2vec on review text."""

import logging
from itertools import pairwise
from pathlib import Path

from sentiport.benchmark.results import recipe_of
from sentiport.formats import public_data
from sentiport.formats.labels import read_label_files
from sentiport.text import Words, fingerprint, sentence_cuts
from sentiport.training.vectors import WORD2VEC, train_word2vec

log = logging.getLogger(__name__)


def review_vectors(data: Path, results: Path) -> Path:
    """The file of vectors, trained on first use and kept beside the results."""
    path = results.parent / ".cache" / f"word2vec-{recipe_of(WORD2VEC)}.bin"
    if path.exists():
        return path
    log.info("Training word vectors, once, into %s.", path)
    splits = {
        split: [data / f"aspects/{d}_{split}.txt" for d in public_data.ASPECT_DOMAINS]
        for split in ("train", "test")
    }
    rated = [data / f"dmaste/rated/{domain}.txt.gz" for domain in public_data.RATED_DOMAINS]
    examples = [e for d in public_data.DOCUMENT_DOMAINS for e in public_data.documents(data, d)]
    examples += read_label_files([*rated, data / "mams/train.xml", *splits["train"]])
    examples += public_data.starter_review_tests(data)["yelp_businesses"]

    barred = {fingerprint(example.text) for example in read_label_files(splits["test"])}
    sentences = [
        Words.of(sentence).forms()
        for text in dict.fromkeys(example.text for example in examples)
        if fingerprint(text) not in barred
        for start, end in pairwise(sentence_cuts(text))
        if fingerprint(sentence := text[start:end]) not in barred
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    train_word2vec(sentences, partial)
    return partial.replace(path)
