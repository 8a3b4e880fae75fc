"""`train` and `adapt`. They check their input before they load torch, which may be missing."""

import logging
import random
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from os import PathLike
from pathlib import Path

from sentiport import folders
from sentiport.bundle import MANIFEST
from sentiport.errors import SentiportError, needs_extra
from sentiport.formats.labels import LabelFiles, read_label_files
from sentiport.formats.ratings import sentiment_of_stars
from sentiport.formats.reviews import read_reviews
from sentiport.runtime.model import Model, as_string, load
from sentiport.schema import Example, Place
from sentiport.text import Words

log = logging.getLogger(__name__)

# More target texts than the steps of any recipe can visit.
_MOST_TEXTS = 20_000
_LONGEST_TEXT = 10_000  # Characters. Training's budget should not go on a few endless texts.
_OWN_OPTIONS = {
    "auto": ("encoder", "rating"),
    "sal": ("vectors", "lexicon", "steps"),
    "tdan": ("vectors", "preset", "steps"),
}


def train(
    labels: LabelFiles, out: Place | None = None, *, encoder: Place | None = None, seed: int = 0
) -> Model:
    """Fit an encoder to label files. Saves the model if given `out`."""
    examples = read_label_files(labels)
    _check_out(out)
    with needs_extra("train", "Training"):
        from sentiport.training.supervised import train_encoder
    name = None if encoder is None else str(encoder)
    return _saved(_knowing(train_encoder(examples, name, seed), examples, name), examples, out)


def adapt(
    texts: Place | Iterable[str | None],
    out: Place | None = None,
    *,
    labels: LabelFiles = (),
    method: str = "auto",
    encoder: Place | None = None,
    text: str | Sequence[str] = (),
    rating: str | None = None,
    vectors: Place | None = None,
    lexicon: Place | None = None,
    preset: str | None = None,
    steps: int | None = None,
    seed: int = 0,
) -> Model:
    """Fit a model to the domain of unlabelled `texts` (strings, or a file of reviews).

    `labels` may come from any domain. Saves the model if given `out`.
    """
    options = {"encoder": encoder, "rating": None if rating == "none" else rating}
    _check_options(
        method, options | {"vectors": vectors, "lexicon": lexicon, "preset": preset, "steps": steps}
    )
    if steps is not None and steps < 1:
        raise SentiportError("--steps must be at least 1.")
    source = read_label_files(labels)
    if not source and (encoder or method != "auto"):
        learner = "A plain --encoder" if encoder else method.upper()
        raise SentiportError(f"{learner} learns from another domain's labels. Give --labels.")
    _check_out(out)
    target = _target(texts, text, rating if method == "auto" else "none", seed)
    if method == "auto":
        return _adapt_auto(source, target, None if encoder is None else str(encoder), seed, out)

    with needs_extra("train", "Adapting"):
        from sentiport.training.sal import adapt_sal
        from sentiport.training.tdan import adapt_tdan
    plain = [example.text for example in target]
    vector_file, lexicon_file = (None if p is None else Path(p) for p in (vectors, lexicon))
    if method == "tdan":
        model = adapt_tdan(source, plain, vector_file, preset or "compact", steps, seed)
    else:
        model = adapt_sal(source, plain, vector_file, lexicon_file, steps, seed)
    return _saved(_knowing(model, source), source, out)


def _check_options(method: str, options: Mapping[str, object]) -> None:
    if method not in _OWN_OPTIONS:
        raise SentiportError(f"There is no method {method!r}. Give --method auto, sal or tdan.")
    for name, value in options.items():
        if value is not None and name not in _OWN_OPTIONS[method]:
            owners = " or ".join(owner for owner, own in _OWN_OPTIONS.items() if name in own)
            raise SentiportError(f"--{name} is for --method {owners}.")


def _adapt_auto(
    labels: Sequence[Example],
    target: Sequence[Example],
    encoder: str | None,
    seed: int,
    out: Place | None,
) -> Model:
    with needs_extra("train", "Adapting"):
        from sentiport.training.adaptation import adapt_auto
    work = None if out is None else Path(out)
    with folders.held(work, MANIFEST) if work else nullcontext():
        try:
            model = adapt_auto(labels, target, encoder, seed, work)
        except KeyboardInterrupt:
            log.info("Stopped.%s", " Run the same command to carry on." if work else "")
            raise
    # Where the starter was kept, no label has trained it, and an audit's rows still measure it.
    model = _saved(model, () if model.bundle.id == load().bundle.id else labels, out)
    for checkpoint in work.glob(f"{folders.WORKING}fit-*") if work else ():
        checkpoint.unlink()
    return model


def _target(
    texts: Place | Iterable[str | None], columns: str | Sequence[str], rating: str | None, seed: int
) -> list[Example]:
    """Distinct texts, each with its rating's sentiment if it has one."""
    if isinstance(texts, str | PathLike):
        reviews = read_reviews(Path(texts), columns)
        drawn = reviews.sample(_MOST_TEXTS, rating, seed, _LONGEST_TEXT).rows()
    else:
        distinct = list(dict.fromkeys(as_string(text)[:_LONGEST_TEXT] for text in texts))
        drawn = [(text, None) for text in random.Random(seed).sample(distinct, len(distinct))]
    if len(drawn) >= _MOST_TEXTS:
        log.info("Adapting to a random %d of the distinct texts.", _MOST_TEXTS)
    target = [
        Example(text, stars and sentiment_of_stars(stars))
        for text, stars in drawn[:_MOST_TEXTS]
        if Words.of(text)
    ]
    if long := sum(len(example.text) == _LONGEST_TEXT for example in target):
        log.info("Of %d long texts, only the first %d characters will teach.", long, _LONGEST_TEXT)
    if not target:
        raise SentiportError("The texts to adapt to are all empty. Give the target's reviews.")
    if any(example.sentiment for example in target):
        log.info("Taking the ratings as noisy labels for whole reviews (--rating none does not).")
    return target


def _check_out(out: Place | None) -> None:
    if out is not None:
        folders.check_writable(Path(out), MANIFEST)


def _knowing(model: Model, labels: Sequence[Example], encoder: str | None = None) -> Model:
    from sentiport.training.encoder import languages_for

    settings = model.bundle.settings | {"languages": languages_for(labels, encoder)}
    return Model(replace(model.bundle, settings=settings))


def _saved(model: Model, labels: Sequence[Example], out: Place | None) -> Model:
    model = model.remembering(example.text for example in labels if example.audited)
    if out is not None:
        model.save(out)
    return model
