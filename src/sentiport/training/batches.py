"""Windows of similar length, padded into the encoder's tensors."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from sentiport.runtime.pieces import Row, Splitter
from sentiport.training.targets import Targets

Item = TypeVar("Item")

# A review's verdict is taught over all its windows at once; this bounds a step's memory.
_MOST_WINDOWS = 8


@dataclass(frozen=True)
class Lesson:
    """Up to `_MOST_WINDOWS` consecutive windows of one text."""

    targets: Targets
    rows: list[Row]


class Inputs(NamedTuple):
    token_ids: Tensor
    word_starts: Tensor
    token_mask: Tensor
    word_mask: Tensor


class Answers(NamedTuple):
    tags: Tensor  # (B, W, 2, 3)
    polarity: Tensor  # (B, W, 2, 3)
    opinion: Tensor  # (B, W, 2) positions in the window, or -1
    review: Tensor  # (lessons, 3)
    lesson_of_row: Tensor  # (B,)


def lessons_of(all_targets: Iterable[Targets], splitter: Splitter) -> list[Lesson]:
    return [
        Lesson(targets, rows[first : first + _MOST_WINDOWS])
        for targets in all_targets
        for rows in [splitter.rows(targets.words)]
        for first in range(0, len(rows), _MOST_WINDOWS)
    ]


def by_length(
    items: Iterable[Item], rows_of: Callable[[Item], Sequence[Row]], tokens: int
) -> list[list[Item]]:
    """Batches of about `tokens` tokens, with little padding."""

    def width(item: Item) -> int:
        return _padded(max(len(row.token_ids) for row in rows_of(item)))

    batches: list[list[Item]] = []
    height = 0
    for item in sorted(items, key=width):
        height += len(rows_of(item))
        if not batches or height * width(item) > tokens:
            batches.append([])
            height = len(rows_of(item))
        batches[-1].append(item)
    return batches


def shuffled_batches(
    lessons: Sequence[Lesson], tokens: int, rng: random.Random
) -> list[list[Lesson]]:
    batches = by_length(rng.sample(lessons, len(lessons)), lambda lesson: lesson.rows, tokens)
    rng.shuffle(batches)
    return batches


def inputs_of(rows: Sequence[Row], pad_id: int, device: torch.device) -> Inputs:
    token_counts = torch.tensor([len(row.token_ids) for row in rows])
    word_counts = torch.tensor([len(row.word_starts) for row in rows])
    token_mask = torch.arange(_padded(int(token_counts.max()))) < token_counts[:, None]
    word_mask = torch.arange(int(word_counts.max())) < word_counts[:, None]
    token_ids = torch.full(token_mask.shape, pad_id)
    token_ids[token_mask] = torch.tensor([i for row in rows for i in row.token_ids])
    word_starts = _stacked([np.array(row.word_starts) for row in rows])
    return Inputs._make(x.to(device) for x in (token_ids, word_starts, token_mask, word_mask))


def answers_of(lessons: Sequence[Lesson], device: torch.device) -> Answers:
    tags, polarity, opinions, owners = [], [], [], []
    for number, lesson in enumerate(lessons):
        for row in lesson.rows:
            seen = slice(row.window.seen.start, row.window.seen.stop)
            tags.append(lesson.targets.tags[seen])
            polarity.append(lesson.targets.polarity[seen])
            opinion = lesson.targets.opinion[seen] - seen.start
            visible = (opinion[:, :1] >= 0) & (opinion[:, 1:] < len(opinion))
            opinions.append(np.where(visible, opinion, -1))
            owners.append(number)
    review = _stacked([lesson.targets.review for lesson in lessons])
    fields = (
        _stacked(tags),
        _stacked(polarity),
        _stacked(opinions, -1),
        review,
        torch.tensor(owners),
    )
    return Answers._make(x.to(device) for x in fields)


def _padded(length: int) -> int:
    # oneDNN compiles and keeps a kernel for every shape that it meets.
    return -(-length // 4) * 4


def _stacked(arrays: Sequence[np.ndarray], padding: int = 0) -> Tensor:
    return pad_sequence([torch.from_numpy(a) for a in arrays], True, padding)
