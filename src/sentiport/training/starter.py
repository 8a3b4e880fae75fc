"""The recipe of the starter model: a large teacher, distilled into a student, which is slimmed.

    python -m sentiport.training.starter --data DIR --work build/starter --out src/sentiport/starter

Each stage leaves its result in the work folder, and a rerun carries on from there.
"""

import logging
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import numpy as np
import safetensors.numpy
import safetensors.torch
import torch
import typer

from sentiport.bundle import CARD, Bundle
from sentiport.formats import public_data
from sentiport.formats.labels import read_label_files, read_labels
from sentiport.runtime.decoding import Decoder, Reading
from sentiport.schema import SENTIMENTS, Example
from sentiport.text import Words, fingerprint, sentence_cuts
from sentiport.training.calibration import calibrated
from sentiport.training.distillation import taught
from sentiport.training.encoder import DEFAULT_ENCODER, Encoder, Schedule
from sentiport.training.export import export_encoder, recover_encoder
from sentiport.training.slimming import Slimming, slimmed
from sentiport.training.targets import Targets, targets_of, without_punctuation

log = logging.getLogger(__name__)

TEACHER = "FacebookAI/roberta-base"
WRITTEN_SENTENCES = Path(__file__).parents[1] / "data" / "written_sentences.jsonl"
_SLIMMING = Slimming(layers=4, units=896, steps=10_000)
_DOMAINS = ("beauty", "electronics", "fashion", "home")


@dataclass(frozen=True)
class Corpus:
    public: list[Example]  # Spans and opinions, labelled by people.
    written: list[Example]  # Model-written and model-labelled.
    rated: list[Example]  # Stars only, with the positive majority thinned out.
    unlabelled: list[Example]
    held_out: list[Example]
    spare: list[Example]  # More praise, for slimming only.


def gather(data: Path, rng: random.Random) -> Corpus:
    """The allowed data, less every text that is in a scoring file or already taken."""
    tests = public_data.starter_aspect_tests(data) | public_data.starter_review_tests(data)
    development = read_label_files(data / f"dmaste/{d}/dev.txt" for d in ("book", "grocery"))
    barred = {fingerprint(e.text) for examples in (*tests.values(), development) for e in examples}

    def take(examples: Sequence[Example]) -> list[Example]:
        keys = [fingerprint(example.text) for example in examples]
        fresh = [e for e, key in zip(examples, keys, strict=True) if key and key not in barred]
        barred.update(keys)
        return rng.sample(fresh, len(fresh))

    def spans(dmaste: str, tsa: str) -> list[Example]:
        paths = [data / f"dmaste/{domain}/{dmaste}.txt" for domain in _DOMAINS]
        return read_label_files([*paths, data / f"tsa-md/TSA-MD.{tsa}.json"])

    # MAMS keeps its neutrals here: confidence should allow for conventions other than ours.
    held_out = take(spans("dev", "dev") + read_labels(data / "mams/val.xml"))
    restaurants = take([_judged_only(e) for e in read_labels(data / "mams/train.xml")])
    public = take(spans("train", "train")) + restaurants[:1500]
    written = take(read_labels(WRITTEN_SENTENCES))
    reviews = take(read_label_files(sorted(data.glob("dmaste/rated/*.txt.gz"))))
    positive, neutral, negative = ([e for e in reviews if e.sentiment == s] for s in SENTIMENTS)
    held_out += positive[:250] + neutral[:50] + negative[:250]
    held_out += [replace(example, mentions=None) for example in written[:250]]
    rated = positive[250:9250] + neutral[50:2050] + negative[250:]
    rng.shuffle(rated)

    def sentences(examples: Sequence[Example]) -> list[Example]:
        cut = [e.text[a:b].strip() for e in examples for a, b in pairwise(sentence_cuts(e.text))]
        return take([Example(text) for text in cut if Words.of(text)])

    alone = sentences(positive[9250:])[:9000] + sentences(neutral[50:] + negative[250:])[:15000]
    alone += [Example(example.text) for example in restaurants[1500:]]
    return Corpus(public, written[250:], rated, alone, held_out, positive[9250:24250])


def _judged_only(example: Example) -> Example:
    """MAMS marks every dish that is merely named as neutral, and teaching that lowers F1."""
    labels = example.mentions or ()
    return replace(
        example,
        mentions=tuple(label for label in labels if label.sentiment != "neutral"),
        unscored=tuple((m.start, m.end) for m in labels if m.sentiment == "neutral"),
    )


def fit_teacher(corpus: Corpus, checkpoint: Path, seed: int) -> Encoder:
    torch.manual_seed(seed)
    teacher = Encoder.pretrained(TEACHER)
    if checkpoint.exists():
        safetensors.torch.load_model(teacher.network, checkpoint)
        return teacher
    short = [example for example in corpus.rated if len(example.text) < 500]
    examples = 2 * (corpus.public + corpus.written) + short[:5000]
    schedule = Schedule(epochs=1, learning_rate=6e-5, batch_tokens=768, checks=2)
    teacher.fit([targets_of(e) for e in examples], corpus.held_out[::3], schedule, seed)
    safetensors.torch.save_model(teacher.network, str(checkpoint))
    return teacher


def teach(corpus: Corpus, work: Path, seed: int) -> list[Targets]:
    examples = corpus.written + corpus.public + corpus.rated + corpus.unlabelled
    known = [targets_of(example) for example in examples]
    stored = work / "readings.safetensors"
    if not stored.exists():
        teacher = fit_teacher(corpus, work / "teacher.safetensors", seed)
        log.info("The teacher reads %d texts.", len(known))
        fields = zip(*teacher.read([targets.words for targets in known]), strict=True)
        safetensors.numpy.save_file(Reading._make(map(np.concatenate, fields))._asdict(), stored)
    arrays = safetensors.numpy.load_file(stored)
    cuts = np.cumsum([len(targets.words) for targets in known])[:-1]
    readings = zip(*(np.split(arrays[name], cuts) for name in Reading._fields), strict=True)
    return [taught(t, Reading._make(r)) for t, r in zip(known, readings, strict=True)]


def fit_student(corpus: Corpus, work: Path, seed: int) -> Bundle:
    folder = work / "student"
    if not folder.exists():
        targets = teach(corpus, work, seed)
        targets = _some_in_a_hurry(targets + targets[: len(corpus.written)], seed)
        torch.manual_seed(seed)
        student = Encoder.pretrained(DEFAULT_ENCODER)
        schedule = Schedule(epochs=3, learning_rate=3e-4, batch_tokens=2048, checks=3)
        export_encoder(student, student.fit(targets, corpus.held_out, schedule, seed)).save(folder)
    return Bundle.load(folder)


def slim(student: Bundle, corpus: Corpus, work: Path, seed: int) -> Bundle:
    examples = 2 * corpus.written + corpus.public + corpus.rated + corpus.unlabelled + corpus.spare
    texts = [t.words for t in _some_in_a_hurry(map(targets_of, examples), seed) if t.words]
    encoder = slimmed(recover_encoder(student), texts, _SLIMMING, seed, work / "slim.safetensors")
    learnt = Decoder(reviews=True, aspects=True, opinions=True, implicit=True)
    return export_encoder(encoder, learnt)


def _some_in_a_hurry(targets: Iterable[Targets], seed: int) -> list[Targets]:
    rng = random.Random(seed)
    return [without_punctuation(t) if rng.random() < 0.1 else t for t in targets]


def main(
    data: Annotated[Path, typer.Option()],
    work: Annotated[Path, typer.Option()],
    out: Annotated[Path, typer.Option()],
    seed: int = 0,
) -> None:
    """Train the starter model. The card in OUT is written by hand, and is kept."""
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("sentiport").setLevel(logging.INFO)
    work = work / f"seed-{seed}"
    work.mkdir(parents=True, exist_ok=True)
    corpus = gather(data, random.Random(seed))
    bundle = calibrated(slim(fit_student(corpus, work, seed), corpus, work, seed), corpus.held_out)
    card = out / CARD
    bundle = replace(bundle, settings=bundle.settings | {"languages": ["en"]})
    replace(bundle, card=card.read_text("utf-8") if card.exists() else "").save(out)


if __name__ == "__main__":
    typer.run(main)
