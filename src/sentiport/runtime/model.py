"""The model that users hold, whichever method made it."""

import hashlib
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import accumulate, groupby
from os import PathLike
from pathlib import Path

from tqdm.auto import tqdm

from sentiport import hub, language
from sentiport.bundle import Bundle, damaged
from sentiport.errors import SentiportError, first_line
from sentiport.runtime.encoder import EncoderPredictor
from sentiport.runtime.sal import SalPredictor
from sentiport.runtime.tdan import TdanPredictor
from sentiport.schema import Place, Prediction
from sentiport.text import Words, fingerprint

STARTER = Path(__file__).parents[1] / "starter"
MOST_CHARACTERS = 1_000_000
_GROUPS_IN_FLIGHT = 512
_GROUP_CHARACTERS = 1000
_PREDICTORS: dict[str, type[EncoderPredictor | SalPredictor | TdanPredictor]] = {
    "encoder": EncoderPredictor,
    "sal": SalPredictor,
    "tdan": TdanPredictor,
}


class Model:
    """Finds aspects and sentiment. Get one from `load`, `train` or `adapt`.

    Threads may share a model, and it can be sent to worker processes.
    """

    def __init__(self, bundle: Bundle, name: str = "unsaved") -> None:
        self.bundle = bundle
        self.name = name
        self.predictor = _PREDICTORS[bundle.method](bundle)
        self._audited = set(bundle.settings.get("audited", ()))
        # Without this setting, a model answers in any language.
        self.languages: list[str] = bundle.settings.get("languages", [])
        if not language.CODES.issuperset(self.languages):
            raise SentiportError('"languages" must list ISO 639-1 codes, such as ["en", "fr"]')
        self.judges_reviews = self.predictor.judges_reviews
        self.finds_aspects = self.predictor.finds_aspects

    def __repr__(self) -> str:
        return f"<sentiport.Model {self.name} ({self.bundle.method})>"

    def __reduce__(self) -> tuple[type["Model"], tuple[Bundle, str]]:
        """A worker process opens its own ONNX session, from the bundle."""
        return type(self), (self.bundle, self.name)

    def predict(self, texts: Iterable[str | None], *, progress: bool = False) -> list[Prediction]:
        """One prediction for each text, in order. Equal texts share one prediction."""
        if isinstance(texts, str | bytes):
            raise SentiportError("predict takes a list of texts. For one, write predict([text]).")
        strings = [as_string(text) for text in texts]
        distinct = list(dict.fromkeys(strings))
        if len(distinct) == 1:
            return [self._predict_one(distinct[0])] * len(strings)

        answers: list[Prediction] = []
        hidden = None if progress else True  # None hides the bar unless there is a terminal.
        with (
            ThreadPoolExecutor(usable_cores()) as pool,
            tqdm(total=len(distinct), desc="Reading", unit="text", disable=hidden) as bar,
        ):
            groups = _grouped(distinct)
            for first in range(0, len(groups), _GROUPS_IN_FLIGHT):
                for own in pool.map(self._predict_each, groups[first : first + _GROUPS_IN_FLIGHT]):
                    answers += own
                    bar.update(len(own))
        by_text = dict(zip(distinct, answers, strict=True))
        return [by_text[text] for text in strings]

    def learnt_from_audit(self, text: str) -> bool:
        return bool(self._audited) and _digest(text) in self._audited

    def remembering(self, audited: Iterable[str]) -> "Model":
        """This model, with hashes of the audited texts that trained it."""
        digests = sorted(set(map(_digest, audited)))
        settings = self.bundle.settings | {"audited": digests}
        return Model(replace(self.bundle, settings=settings), self.name) if digests else self

    def save(self, folder: str | PathLike[str]) -> None:
        self.bundle.save(Path(folder))

    def _predict_each(self, texts: list[str]) -> list[Prediction]:
        return list(map(self._predict_one, texts))

    def _predict_one(self, text: str) -> Prediction:
        if len(text) > MOST_CHARACTERS:
            return Prediction(status="too_long")
        if language.is_other_language(text, self.languages):
            return Prediction(status="other_language")
        words = Words.of(text)
        return self.predictor.predict(words) if words else Prediction(status="empty")


ModelSource = Model | str | PathLike[str] | None


def load(model: ModelSource = None) -> Model:
    """The model in this folder or under this Hugging Face name. By default, the starter."""
    if isinstance(model, Model):
        return model
    if isinstance(model, str) and hub.is_name(model):
        return _opened(hub.download(model), model, model)
    folder = STARTER if model is None else Path(model)
    bundle = Bundle.load(folder)
    return _opened(bundle, folder, "starter" if model is None else folder.resolve().name)


def _opened(bundle: Bundle, place: Place, name: str) -> Model:
    if bundle.method not in _PREDICTORS:
        raise SentiportError(
            f"The model {place} has the unknown method {bundle.method!r}. Upgrade sentiport."
        )
    try:
        model = Model(bundle, name)
        # Settings have no checksum, and one that is spoilt should not wait for a long run.
        model.predictor.predict(Words.of("Superb lens, dreadful strap."))
    except Exception as error:  # ONNX Runtime's and tokenizers' errors have no narrower base.
        cause = f"{error} is missing" if isinstance(error, KeyError) else first_line(error)
        raise damaged(place, f"it does not open ({cause})") from error
    return model


def _grouped(texts: list[str]) -> list[list[str]]:
    """Short texts go to a thread together: handing one over takes a tenth as long as reading it."""
    starts = accumulate((len(text) + 50 for text in texts), initial=0)
    groups = groupby(zip(starts, texts, strict=False), lambda pair: pair[0] // _GROUP_CHARACTERS)
    return [[text for _, text in group] for _, group in groups]


def _digest(text: str) -> str:
    # Only the opening counts, as a workbook's cell may not hold the whole text.
    return hashlib.sha256(fingerprint(text[:10_000]).encode(errors="replace")).hexdigest()[:16]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def as_string(text: object) -> str:
    if isinstance(text, str):
        return text
    # None, and the NaN or NA that data frames put in an empty cell.
    if text is None or str(text) in ("nan", "<NA>"):
        return ""
    raise SentiportError(
        f"Texts must be strings, but one is a {type(text).__name__}: {text!r:.40}."
    )
