"""One pass of a pretrained encoder finds aspects, their sentiment and opinions, and the verdict.

B windows, T tokens, W words, H hidden units.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

_POINTER_WIDTH = 32
_FARTHEST = 24  # Distances between an aspect and its opinion count as equal beyond this.
_LONGEST_OPINION = 10
VOTES = slice(12, 15)  # The rows of `word_head` that judge the whole review.
NEVER = -1e4  # A logit whose probability is exactly 0, without the NaNs that -inf brings.


class Logits(NamedTuple):
    tags: Tensor  # (B, W, 2 kinds, 3 tags)
    polarity: Tensor  # (B, W, 2 kinds, 3 sentiments)
    pointers: Tensor  # (B, W, 2 ends, W): for an aspect's first word, its opinion's first and last
    votes: Tensor  # (B, W, 3 sentiments)
    weights: Tensor  # (B, W), positive


class EncoderNetwork(nn.Module):
    polarity_bar: Tensor
    review_bar: Tensor

    def __init__(self, backbone: PreTrainedModel) -> None:
        super().__init__()
        width = backbone.config.hidden_size
        self.backbone = backbone
        self.word_head = nn.Linear(width, 6 + 6 + 3 + 1)
        # Until whole reviews are taught, every word's vote counts the same.
        nn.init.zeros_(self.word_head.weight[-1])
        self.pointer_head = nn.Linear(width, 4 * _POINTER_WIDTH)
        # Starts as a preference for near words, which a short fit would be slow to learn.
        nearness = -torch.arange(-_FARTHEST, _FARTHEST + 1).abs() / 6
        self.distance_bias = nn.Parameter(nearness.repeat(2, 1).T.contiguous())
        self.register_buffer("polarity_bar", torch.zeros(3))
        self.register_buffer("review_bar", torch.zeros(3))

    def answer_only(self, polarities: Tensor, reviews: Tensor) -> None:
        """Give probability 0 to the sentiments that the labels never use."""
        self.polarity_bar.copy_(NEVER * ~polarities)
        self.review_bar.copy_(NEVER * ~reviews)

    def forward(
        self,
        token_ids: Tensor,  # (B, T)
        word_starts: Tensor,  # (B, W)
        token_mask: Tensor | None = None,
        word_mask: Tensor | None = None,
    ) -> Logits:
        return self.heads(self.word_states(token_ids, word_starts, token_mask), word_mask)

    def word_states(
        self, token_ids: Tensor, word_starts: Tensor, token_mask: Tensor | None
    ) -> Tensor:
        tokens = self.backbone(input_ids=token_ids, attention_mask=token_mask)[0]  # (B, T, H)
        words: Tensor = tokens[torch.arange(tokens.shape[0])[:, None], word_starts]  # (B, W, H)
        return words

    def heads(self, words: Tensor, word_mask: Tensor | None) -> Logits:
        tags, polarity, votes, gate = self.word_head(words).float().split([6, 6, 3, 1], dim=-1)

        halves = self.pointer_head(words).float().unflatten(-1, (4, -1)).transpose(1, 2)
        queries, keys = halves[:, :2], halves[:, 2:]  # (B, 2, W, _POINTER_WIDTH) each
        pointers = (queries @ keys.transpose(2, 3)).float() * _POINTER_WIDTH**-0.5
        places = torch.arange(words.shape[1], device=words.device)
        distance = (places - places[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
        nearness = nn.functional.embedding(distance, self.distance_bias)  # (W, W, 2)
        pointers = pointers.transpose(1, 2) + nearness.transpose(1, 2)
        if word_mask is not None:
            pointers = pointers.masked_fill(~word_mask[:, None, None], NEVER)

        # The verdict is a weighted mean of the words' votes, so windows add up to a whole review,
        # and a long stretch of story need not outweigh a short judgement.
        return Logits(
            tags.unflatten(-1, (2, 3)),
            polarity.unflatten(-1, (2, 3)) + self.polarity_bar,
            pointers,
            votes + self.review_bar,
            gate.squeeze(-1).sigmoid() + 1e-4,
        )


def reading_of(logits: Logits) -> tuple[Tensor, ...]:
    """The fields of the runtime's `Reading`, for each window."""
    places = torch.arange(logits.pointers.shape[-1], device=logits.pointers.device)
    probability, first = logits.pointers[:, :, 0].softmax(-1).max(-1)  # (B, W)
    length = places - first[..., None]  # (B, W, W)
    too_far = (length < 0) | (length >= _LONGEST_OPINION)
    last = logits.pointers[:, :, 1].masked_fill(too_far, 2 * NEVER).argmax(-1)
    opinion = torch.stack([first, last], dim=-1) - places[:, None]
    tags, polarity = logits.tags.softmax(-1), logits.polarity.softmax(-1)
    return tags, polarity, opinion, probability, logits.votes, logits.weights
