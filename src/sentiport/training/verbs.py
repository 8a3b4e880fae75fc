"""`train` and `adapt`. They check their input before they load torch, which may be missing."""

import logging
import random
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from sentiport import folders
from sentiport.bundle import MANIFEST
from sentiport.errors import SentiportError, needs_extra
from sentiport.formats.labels import LabelFiles, read_label_files
from sentiport.formats.reviews import read_reviews
from sentiport.runtime.model import Model, as_string
from sentiport.schema import Example, Place
from sentiport.text import Words

log = logging.getLogger(__name__)

# More target texts than the steps of any recipe can visit.
_MOST_TEXTS = 20_000


def train(
    labels: LabelFiles, out: Place | None = None, *, encoder: Place | None = None, seed: int = 0
) -> Model:
    """Fit an encoder to label files. Saves the model if given `out`."""
    examples = read_label_files(labels)
    _check_out(out)
    with needs_extra("train", "Training"):
        from sentiport.training.supervised import train_encoder
    return _saved(
        train_encoder(examples, None if encoder is None else str(encoder), seed), examples, out
    )


def adapt(
    texts: Place | Iterable[str | None],
    out: Place | None = None,
    *,
    labels: LabelFiles = (),
    method: str = "auto",
    text: str | Sequence[str] = (),
    vectors: Place | None = None,
    lexicon: Place | None = None,
    preset: str | None = None,
    steps: int | None = None,
    seed: int = 0,
) -> Model:
    """Fit a model to the domain of unlabelled `texts` (strings, or a file of reviews).

    `labels` come from any other domain. Saves the model if given `out`.
    """
    if method not in ("sal", "tdan"):
        raise SentiportError(
            f"This version has no method {method!r}. Give --method sal (aspects) or tdan (reviews)."
        )
    if (lexicon and method != "sal") or (preset and method != "tdan"):
        raise SentiportError("--lexicon is for --method sal, and --preset for --method tdan.")
    if steps is not None and steps < 1:
        raise SentiportError("--steps must be at least 1.")
    source = read_label_files(labels)
    if not source:
        raise SentiportError(
            f"{method.upper()} learns from another domain's labels. Give --labels."
        )
    target = _target_texts(texts, text, seed)
    _check_out(out)
    with needs_extra("train", "Adapting"):
        from sentiport.training.sal import adapt_sal
        from sentiport.training.tdan import adapt_tdan
    vector_file, lexicon_file = (None if p is None else Path(p) for p in (vectors, lexicon))
    if method == "tdan":
        return _saved(
            adapt_tdan(source, target, vector_file, preset or "compact", steps, seed), source, out
        )
    return _saved(adapt_sal(source, target, vector_file, lexicon_file, steps, seed), source, out)


def _target_texts(
    texts: Place | Iterable[str | None], columns: str | Sequence[str], seed: int
) -> list[str]:
    given = read_reviews(Path(texts), columns).texts if isinstance(texts, str | PathLike) else texts
    distinct = list(dict.fromkeys(map(as_string, given)))
    if len(distinct) > _MOST_TEXTS:
        log.info("Adapting to a random %d of %d distinct texts.", _MOST_TEXTS, len(distinct))
        distinct = random.Random(seed).sample(distinct, _MOST_TEXTS)
    target = [text for text in distinct if Words.of(text)]
    if not target:
        raise SentiportError("The texts to adapt to are all empty. Give the target's reviews.")
    return target


def _check_out(out: Place | None) -> None:
    if out is not None:
        folders.check_writable(Path(out), MANIFEST)


def _saved(model: Model, labels: Sequence[Example], out: Place | None) -> Model:
    model = model.remembering(example.text for example in labels if example.audited)
    if out is not None:
        model.save(out)
    return model
