"""Word vectors for the reproduced papers, whose own cannot be had."""

import logging
from itertools import pairwise
from pathlib import Path

import torch

from sentiport.benchmark.cache import kept
from sentiport.formats import public_data
from sentiport.formats.labels import read_label_files
from sentiport.runtime.decoding import Decoder
from sentiport.text import Words, fingerprint, sentence_cuts
from sentiport.training.encoder import Encoder
from sentiport.training.export import export_encoder
from sentiport.training.vectors import WORD2VEC, context_vectors, train_word2vec, write_vectors

log = logging.getLogger(__name__)

CONTEXT_VECTORS = ("intfloat/e5-base-v2", 128)  # The encoder, and the vectors' width.


def sal_vectors(data: Path, results: Path) -> Path:
    """word2vec on all the review text, less the aspect test sentences."""

    def make(path: Path) -> None:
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
        train_word2vec(sentences, path)

    return kept(results, "word2vec.bin", WORD2VEC, make)


def tdan_vectors(data: Path, results: Path) -> Path:
    """Each word's mean state in a plain encoder, over reviews that are never scored."""

    def make(path: Path) -> None:
        log.info("Making word vectors, once, into %s.", path)
        texts = []
        for domain in public_data.DOCUMENT_DOMAINS:
            development, test = public_data.split_documents(data, domain)
            barred = {fingerprint(example.text) for example in test}
            texts += [e.text for e in development if fingerprint(e.text) not in barred]
        name, width = CONTEXT_VECTORS
        torch.manual_seed(0)
        bundle = export_encoder(Encoder.pretrained(name, trimmed=True), Decoder(*[False] * 4))
        write_vectors(context_vectors(bundle, texts, width), path)

    return kept(results, "context-vectors.bin", CONTEXT_VECTORS, make)
