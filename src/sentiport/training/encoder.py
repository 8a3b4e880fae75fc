"""Fitting the encoder network to targets, and reading texts with it in torch."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from statistics import fmean

import numpy as np
import torch
import transformers
from torch import Tensor
from torch.nn import functional
from tqdm.auto import tqdm

from sentiport import language, metrics
from sentiport.errors import SentiportError, first_line
from sentiport.runtime.decoding import ASPECT, IMPLICIT, Decoder, Reading, joined
from sentiport.runtime.pieces import Row, Splitter
from sentiport.schema import Example, Prediction
from sentiport.text import Words
from sentiport.training import batches, loop
from sentiport.training.checkpoint import Checkpoint
from sentiport.training.networks.encoder import EncoderNetwork, Logits, reading_of
from sentiport.training.targets import Targets

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_MULTILINGUAL_VOCABULARY = 100_000  # One language needs 30,000 to 50,000 pieces.


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    batch_tokens: int = 1024
    checks: int = 8
    patience: int | None = 3
    # The share of tokens hidden at each step. It stands in for dropout, which is slow on a CPU,
    # and makes the network judge a word by its context, as it must in a new domain.
    masking: float = 0.05
    frozen: float = 0.0  # The share of the layers, from the bottom, that stay as they are.


class Encoder:
    """The network with its tokenizer."""

    def __init__(self, network: EncoderNetwork, tokenizer_json: str, mask_id: int | None) -> None:
        self.device = loop.best_device()
        self.network = network.to(self.device).eval()
        self.tokenizer_json = tokenizer_json
        self.mask_id = mask_id
        self.splitter = Splitter(tokenizer_json)

    @classmethod
    def pretrained(cls, name: str, trimmed: bool = False) -> "Encoder":
        """Fresh heads on the Hugging Face encoder with this name, or in this folder."""
        config = configuration(name, trimmed)
        with _loading(name):
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            backbone = transformers.AutoModel.from_pretrained(
                name,
                config=config,
                attn_implementation="eager",  # The fused kernel's backward pass is slower on CPUs.
                dtype=torch.float32,
                use_safetensors=True,
                trust_remote_code=False,
            )
        tokenizer_json = tokenizer.backend_tokenizer.to_str()
        return cls(EncoderNetwork(backbone), tokenizer_json, tokenizer.mask_token_id)

    def read(self, texts: Sequence[Words]) -> list[Reading]:
        """The network's scores for texts that have at least one word each."""
        rows = [self.splitter.rows(words) for words in texts]
        flat = [row for text_rows in rows for row in text_rows]
        parts: dict[int, Reading] = {}
        groups = batches.by_length(flat, lambda row: [row], 2048)
        # One autocast region, so that the weights are cast once.
        with torch.no_grad(), loop.mixed_precision(self.device):
            for group in tqdm(groups, desc="Reading", disable=None, leave=False, delay=5):
                outputs = reading_of(self.network(*self.inputs(group)))
                arrays = [output.cpu().numpy() for output in outputs]
                for index, row in enumerate(group):
                    count = len(row.word_starts)
                    parts[id(row)] = Reading._make(array[index, :count] for array in arrays)
        return [
            Reading._make(joined([row.window for row in own], [parts[id(row)] for row in own]))
            for own in rows
        ]

    def predict(self, texts: Sequence[str], decoder: Decoder) -> list[Prediction]:
        words = [Words.of(text) for text in texts]
        return list(map(decoder.decode, words, self.read(words)))

    def fit(
        self,
        targets: Sequence[Targets],
        held_out: Sequence[Example],
        schedule: Schedule,
        seed: int,
        checkpoint: Path | None = None,
    ) -> Decoder:
        """Train, and say which answers were learnt.

        The weights that do best on `held_out` are kept. With none held out the last ones are, and
        a stopped fit can carry on from its `checkpoint`.
        """
        decoder = self._prepare(targets)
        self._freeze(schedule.frozen)
        rng = random.Random(seed)
        lessons = batches.lessons_of(targets, self.splitter)
        steps = [
            batch
            for _ in range(schedule.epochs)
            for batch in batches.shuffled_batches(lessons, schedule.batch_tokens, rng)
        ]

        trained = {n: p for n, p in self.network.named_parameters() if p.requires_grad}
        body = [p for name, p in trained.items() if name.startswith("backbone.")]
        heads = [p for name, p in trained.items() if not name.startswith("backbone.")]
        groups, rates = [{"params": body}, {"params": heads}], (schedule.learning_rate, 1e-3)
        optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
        saved = Checkpoint(checkpoint, trained, optimizer)

        def step(batch: list[batches.Lesson]) -> None:
            pace = loop.rise_and_fall(saved.steps, len(steps))
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = pace * rate
            inputs = self.inputs([row for lesson in batch for row in lesson.rows])
            with loop.mixed_precision(self.device):
                logits = self.network(*self._masked(inputs, schedule.masking))
            answers = batches.answers_of(batch, self.device)
            (_loss(logits, answers, inputs.word_mask) / schedule.batch_tokens).backward()
            saved.step(len(steps))

        def check() -> float:
            scores = metrics.score(held_out, self.predict([e.text for e in held_out], decoder))
            return fmean(scores[name] for name in ("ads_f1", "macro_f1") if name in scores)

        if held_out:
            loop.fit(self.network, steps, step, check, schedule.checks, schedule.patience)
        else:
            loop.take(steps, step, saved.steps)
        return decoder

    def _prepare(self, targets: Sequence[Targets]) -> Decoder:
        # Frozen word vectors make a step cheaper, and keep unseen words where they belong.
        self.network.backbone.get_input_embeddings().requires_grad_(False)
        for module in self.network.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = 0.0
        polarities = np.sum([t.polarity.sum(axis=0) for t in targets], axis=0) > 0  # (2 kinds, 3)
        reviews = np.sum([t.review for t in targets], axis=0) > 0
        self.network.answer_only(torch.tensor(polarities.any(axis=0)), torch.tensor(reviews))
        return Decoder(
            reviews=bool(reviews.any()),
            aspects=bool(polarities[ASPECT].any()),
            opinions=any((t.opinion >= 0).any() for t in targets),
            implicit=bool(polarities[IMPLICIT].any()),
        )

    def inputs(self, rows: Sequence[Row]) -> batches.Inputs:
        return batches.inputs_of(rows, self.network.backbone.config.pad_token_id or 0, self.device)

    def _freeze(self, share: float) -> None:
        backbone = self.network.backbone
        depth = backbone.config.num_hidden_layers
        # Parameters are listed from the bottom up, and a layer's have its number in their names.
        for name, weight in backbone.named_parameters():
            if not share or f".{round(share * depth)}." in name:
                break
            weight.requires_grad_(False)

    def _masked(self, inputs: batches.Inputs, share: float) -> batches.Inputs:
        if self.mask_id is None:
            return inputs
        # In a text of a few words, the hidden one may be the whole answer.
        eligible = inputs.token_mask & (inputs.word_mask.sum(1, keepdim=True) > 8)
        hidden = eligible & (torch.rand(eligible.shape) < share).to(self.device)
        return inputs._replace(token_ids=inputs.token_ids.masked_fill(hidden, self.mask_id))


def configuration(name: str, trimmed: bool) -> transformers.PreTrainedConfig:
    """`trimmed` drops the top sixth of the layers, which serve pretraining and transfer worse."""
    with _loading(name):
        config: transformers.PreTrainedConfig = transformers.AutoConfig.from_pretrained(
            name, trust_remote_code=False
        )
    if config.is_encoder_decoder:
        raise SentiportError(f"{name} has a decoder too. Give an encoder, such as BERT's kin.")
    config.num_hidden_layers -= trimmed * (config.num_hidden_layers // 6)
    return config


def languages_for(labels: Sequence[Example], name: str | None = None) -> list[str]:
    """Where a model may answer: in its labels' languages, or in any if multilingual."""
    if name and configuration(name, trimmed=False).vocab_size > _MULTILINGUAL_VOCABULARY:
        return []
    return language.languages_of(example.text[:1000] for example in labels)


def shown_name(name: str) -> str:
    """For a model card, which should not tell where on a disk the encoder lay."""
    return PurePath(name).name if PurePath(name).is_absolute() else name


@contextmanager
def _loading(name: str) -> Iterator[None]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        raise SentiportError(
            f"Cannot load the encoder {name}: {first_line(error)} "
            "Give a Hugging Face encoder's name or folder, with safetensors weights."
        ) from error


def _loss(logits: Logits, answers: batches.Answers, word_mask: Tensor) -> Tensor:
    """Summed cross-entropies, weighted so that the rarer targets are not drowned by the tags."""
    tags = -(answers.tags * logits.tags.log_softmax(-1)).sum((0, 1, 3))
    polarity = -(answers.polarity * logits.polarity.log_softmax(-1)).sum((0, 1, 3))
    opinion = functional.cross_entropy(
        logits.pointers.flatten(0, 2), answers.opinion.flatten(), ignore_index=-1, reduction="sum"
    )
    weights = (logits.weights * word_mask)[..., None]
    by_row = torch.cat([weights * logits.votes, weights], dim=-1).sum(1)
    by_lesson = by_row.new_zeros(len(answers.review), 4).index_add(0, answers.lesson_of_row, by_row)
    review = -(answers.review * (by_lesson[:, :3] / by_lesson[:, 3:]).log_softmax(-1)).sum()
    aspects = 2 * tags[ASPECT] + 2 * polarity[ASPECT] + 0.5 * opinion
    return aspects + 0.5 * (tags[IMPLICIT] + polarity[IMPLICIT]) + 4 * review
