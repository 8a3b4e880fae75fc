"""Source and target sentences as SAL's batches."""

from collections.abc import Sequence, Set
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from sentiport import metrics
from sentiport.errors import SentiportError
from sentiport.runtime.sal import sentence_windows
from sentiport.runtime.vocabulary import Vocabulary
from sentiport.schema import SENTIMENTS, Example
from sentiport.tags import bioes_tags
from sentiport.text import Words


class Batch(NamedTuple):
    word_ids: Tensor  # (B, T), the source's sentences first
    opinion: Tensor  # (B, T)
    boundary: Tensor  # (source sentences, T)
    unified: Tensor  # (source sentences, T)
    mask: Tensor  # (B, T)


def check_source(source: Sequence[Example]) -> None:
    """Refuse labels that one tag a word cannot hold, or that teach nothing."""
    if not any(map(metrics.gold_spans, source)):
        raise SentiportError(
            'SAL learns from aspects, and the labels have none. Give --labels with "mentions".'
        )
    for example in source:
        words = Words.of(example.text)
        for before, after in pairwise(sorted(metrics.gold_spans(example))):
            if words.covering(*after[:2]).start < words.covering(*before[:2]).stop:
                raise SentiportError(
                    f"The aspects at {before[0]}-{before[1]} and {after[0]}-{after[1]} overlap in "
                    f"{example.text[:60]!r}. SAL gives each word one tag: keep one of the two."
                )


def collate(source: Sequence[Tensor], target: Sequence[Tensor]) -> Batch:
    ids, opinion, boundary, unified = pad_sequence([*source, *target], True, -1).unbind(-1)
    labelled = slice(len(source))
    return Batch(ids.clamp(min=0), opinion, boundary[labelled], unified[labelled], ids >= 0)


def sentence_rows(example: Example, vocabulary: Vocabulary, lexicon: Set[str]) -> list[Tensor]:
    """For each sentence, (T, 4): word, opinion label, boundary tag, unified tag."""
    words = Words.of(example.text)
    spans = [
        (span, SENTIMENTS.index(sentiment))
        for start, end, sentiment in metrics.gold_spans(example)
        if (span := words.covering(start, end))
    ]
    columns = [
        vocabulary.ids(words.forms()),
        [form in lexicon for form in words.forms()],
        bioes_tags([(span, 0) for span, _ in spans], len(words)),
        bioes_tags(spans, len(words)),
    ]
    table = torch.tensor(columns).T
    for start, end in example.unscored:
        table[list(words.covering(start, end)), 2:] = -1
    return [table[part.seen.start : part.seen.stop] for part in sentence_windows(words)]
