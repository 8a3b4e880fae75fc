"""Which words led to an answer."""

from dataclasses import dataclass
from pathlib import Path

from sentiport import folders, language
from sentiport.errors import SentiportError
from sentiport.reporting.html import GENERATOR, Piece, marked, render
from sentiport.runtime.model import ModelSource, load
from sentiport.schema import AttentionMap, Place, Prediction
from sentiport.text import Words


@dataclass(frozen=True)
class Explanation:
    text: str
    prediction: Prediction
    maps: list[AttentionMap]

    def pieces(self) -> list[Piece]:
        """The text, cut at its aspects and opinions."""
        mentions = self.prediction.mentions
        marks: list[tuple[int, int, str]] = [(m.start, m.end, m.sentiment) for m in mentions]
        marks += [
            (m.opinion_start, m.opinion_end, "opinion" if m.aspect else m.sentiment)
            for m in mentions
            if m.opinion_start is not None and m.opinion_end is not None
        ]
        return marked(self.text, 0, len(self.text), marks)

    @property
    def html(self) -> str:
        values = {"pieces": self.pieces(), "prediction": self.prediction, "maps": self.maps}
        return render("explanation.html", **values)


def explain(text: str, model: ModelSource = None, out: Place | None = None) -> Explanation:
    """The answer for a text, with the model's attention. Writes a page if given `out`."""
    loaded = load(model)
    [prediction] = loaded.predict([text])
    if prediction.status == "other_language":
        raise SentiportError(f"The model does not know the text's language. {language.ADVICE}")
    if prediction.status != "ok":
        cause = prediction.status.replace("_", " ")
        raise SentiportError(f"The text is {cause}. Give one review to explain.")
    explanation = Explanation(text, prediction, loaded.predictor.attention(Words.of(text)))
    if out is not None:
        folders.write_file(Path(out), explanation.html.encode(errors="replace"), GENERATOR)
    return explanation
