"""Topic Driven Adaptive Network: one transformer reads a review, another its domain's words.

B reviews, T words, S domain-specific words, H hidden units.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from sentiport.training.networks.noise import Dropout

_HEADS = 4
_FEED_FORWARD = 300
_POSITION_SCALE = 0.1


@dataclass(frozen=True)
class TdanShape:
    """By default the compact TDAN. TDAN_f is not interactive; TDAN- has no specific layers."""

    width: int = 64
    semantic_layers: int = 1
    specific_layers: int = 1
    interactive: bool = True
    dropout: float = 0.1


class TransformerLayer(nn.Module):
    """As nn.TransformerEncoderLayer, whose dropout trains slowly on a CPU."""

    def __init__(self, width: int, drop: Dropout) -> None:
        super().__init__()
        self.projections = nn.Linear(width, 3 * width)
        self.merge = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.Linear(width, _FEED_FORWARD), nn.ReLU(), nn.Linear(_FEED_FORWARD, width)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))
        self.drop = drop

    def forward(self, words: Tensor, bar: Tensor) -> Tensor:
        heads = self.projections(words).unflatten(-1, (3, _HEADS, -1)).permute(2, 0, 3, 1, 4)
        queries, keys, values = heads[0], heads[1], heads[2]  # (B, heads, T, H / heads) each
        mask = bar[:, None, None].to(queries.dtype)
        attended = nn.functional.scaled_dot_product_attention(queries, keys, values, mask)
        words = self.norms[0](words + self.drop(self.merge(attended.transpose(1, 2).flatten(2))))
        output: Tensor = self.norms[1](words + self.drop(self.feed_forward(words)))
        return output


class Pooler(nn.Module):
    """MLP attention: each context vector c scores w . tanh(W1 c + W2 q)."""

    def __init__(self, width: int, drop: Dropout) -> None:
        super().__init__()
        self.query = nn.Parameter(torch.empty(1, width))
        self.of_context = nn.Linear(width, width, bias=False)
        self.of_query = nn.Linear(width, width, bias=False)
        self.score = nn.Linear(width, 1, bias=False)
        self.drop = drop

    def forward(self, context: Tensor, bar: Tensor) -> tuple[Tensor, Tensor]:
        scores = self.score((self.of_context(context) + self.of_query(self.query)).tanh())
        attention = (scores[..., 0] + bar).softmax(-1)  # (B, T)
        return self.drop((attention[:, None] @ context)[:, 0].float()), attention


class TdanNetwork(nn.Module):
    def __init__(self, vectors: Tensor, shape: TdanShape) -> None:
        super().__init__()
        self.shape, width = shape, shape.width
        self.drop = drop = Dropout(shape.dropout)
        self.embedding = nn.Embedding.from_pretrained(vectors, freeze=True)
        self.widen = nn.Linear(vectors.shape[1], width, bias=False)
        self.semantic, self.specific = (
            nn.ModuleList(TransformerLayer(width, drop) for _ in range(layers))
            for layers in (shape.semantic_layers, shape.specific_layers)
        )
        self.poolers = nn.ModuleList(Pooler(width, drop) for _ in range(4))
        self.fusion = nn.Linear(2 * width, width)
        self.classifier = nn.Linear(width, 2)  # positive, negative
        self.discriminator = nn.Linear(width, 2)
        for weight in self.parameters():
            if weight.requires_grad and weight.dim() > 1:
                nn.init.xavier_uniform_(weight)

    def features(self, word_ids: Tensor, specific_ids: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The fused vector (B, H), and the attention on words (B, T) and specific words (B, S).

        An id of -1 is padding.
        """
        positions = _sinusoids(word_ids.shape[1], self.shape.width)
        words, word_bar = self._encode(word_ids, self.semantic, _POSITION_SCALE * positions)
        if not self.shape.specific_layers:
            pooled, attention = self.poolers[2](words, word_bar)
            return pooled, attention, torch.zeros_like(specific_ids, dtype=torch.float)

        # The specific words are a set, so they get no positions.
        specific, specific_bar = self._encode(specific_ids, self.specific, torch.zeros(()))
        if self.shape.interactive:
            word_summary, _ = self.poolers[0](words, word_bar)
            specific_summary, _ = self.poolers[1](specific, specific_bar)
            words = torch.cat([words, specific_summary[:, None]], dim=1)
            specific = torch.cat([specific, word_summary[:, None]], dim=1)
            word_bar, specific_bar = (
                nn.functional.pad(b, (0, 1)) for b in (word_bar, specific_bar)
            )
        semantic, on_words = self.poolers[2](words, word_bar)
        topical, on_specific = self.poolers[3](specific, specific_bar)
        fused = self.drop(self.fusion(torch.cat([semantic, topical], dim=-1)))
        return fused, on_words[:, : word_ids.shape[1]], on_specific[:, : specific_ids.shape[1]]

    def forward(self, word_ids: Tensor, specific_ids: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        fused, on_words, on_specific = self.features(word_ids, specific_ids)
        return self.classifier(fused), on_words, on_specific

    def _encode(self, ids: Tensor, layers: nn.ModuleList, added: Tensor) -> tuple[Tensor, Tensor]:
        bar = -1e4 * (ids < 0)  # Added to attention scores, it hides the padding.
        context = self.drop(self.widen(self.embedding(ids.clamp(min=0))) + added)
        for layer in layers:
            context = layer(context, bar)
        return context, bar


def _sinusoids(length: int, width: int) -> Tensor:
    angles = torch.arange(length)[:, None] * 10_000 ** (-torch.arange(0, width, 2) / width)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)
