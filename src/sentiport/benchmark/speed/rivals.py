"""What people use today for a review's sentiment, and the starter model doing the same job."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
import transformers
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from sentiport.benchmark.cache import kept
from sentiport.runtime.model import load, usable_cores
from sentiport.runtime.session import open_session
from sentiport.schema import Prediction
from sentiport.training.export import int8, to_onnx

PIPELINE = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"

Judge = Callable[[Sequence[str]], list[Prediction]]


def judges(results: Path) -> dict[str, Judge]:
    """Each one loaded and warm."""
    torch.set_num_threads(usable_cores())
    pipeline = transformers.pipeline("text-classification", PIPELINE, device="cpu")
    vader, starter = SentimentIntensityAnalyzer(), load()

    def piped(texts: Sequence[str]) -> list[Prediction]:
        answers = pipeline(list(texts), batch_size=8, truncation=True)
        return [_leaning(answer["label"] == "POSITIVE") for answer in answers]

    named: dict[str, Judge] = {
        "pipeline": piped,
        "distilbert-int8": _quantised(results),
        "vader": lambda texts: [_leaning(vader.polarity_scores(t)["compound"] > 0) for t in texts],
        "predict-one": lambda texts: [starter.predict([text])[0] for text in texts],
    }
    for judge in named.values():
        judge(["Only a warm-up.", "It is not timed."])
    return named


class _Classifier(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.backbone = transformers.AutoModelForSequenceClassification.from_pretrained(
            PIPELINE, attn_implementation="eager"
        )

    def forward(self, token_ids: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = self.backbone(token_ids)[0]
        return logits


def _quantised(results: Path) -> Judge:
    """The pipeline's model with the starter's own treatment: int8, no padding, a text to a core."""

    def export(path: Path) -> None:
        graph = to_onnx(_Classifier(), {"token_ids": torch.arange(5, 14)[None]}, ["logits"])
        path.write_bytes(int8(graph))

    session = open_session(kept(results, "distilbert.onnx", PIPELINE, export).read_bytes())
    tokenizer = transformers.AutoTokenizer.from_pretrained(PIPELINE)

    def judged(ids: list[int]) -> Prediction:
        [[[negative, positive]]] = session.run(None, {"token_ids": np.array([ids], np.int64)})
        return _leaning(positive > negative)

    def judge(texts: Sequence[str]) -> list[Prediction]:
        with ThreadPoolExecutor(usable_cores()) as pool:
            return list(pool.map(judged, tokenizer(list(texts), truncation=True)["input_ids"]))

    return judge


def _leaning(positive: bool) -> Prediction:
    return Prediction(probabilities={"positive": float(positive), "negative": 1.0 - positive})
