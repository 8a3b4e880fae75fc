"""Selective Adversarial Learning (Li et al., 2019): two BiLSTMs with a memory between them.

B sentences, T words, H = 100 hidden units, K = 50 relations, L hops.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from sentiport.training.networks.noise import Dropout

WIDTH = 100
_RELATIONS = 50
_HOPS = 2
_DROPOUT = 0.5
_NEVER = -1e4


class Features(NamedTuple):
    aspect: Tensor  # (B, T, H): the correlation vectors, or without the memory the LSTM's states
    opinion: Tensor  # (B, T, H)
    attention: Tensor  # (B, T, L, 2): aspect and opinion attention


class BiLstm(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        size = WIDTH // 2
        self.lstm = nn.LSTM(inputs, size, batch_first=True, bidirectional=True)
        for name, weight in self.lstm.named_parameters():
            if name.startswith("weight"):
                nn.init.xavier_uniform_(weight)
            else:  # The gates lie in the order input, forget, cell, output.
                nn.init.zeros_(weight).data[size : 2 * size] = name.startswith("bias_ih")

    def forward(self, inputs: Tensor, mask: Tensor | None) -> Tensor:
        if torch.onnx.is_in_onnx_export():
            return self._as_onnx(inputs)
        if mask is None:
            states: Tensor = self.lstm(inputs)[0]
            return states
        # Packed sequences miss the CPU's fast kernel. Instead, one more input marks padding and
        # shuts the input gate, so the backward pass arrives at the last word with a zero state.
        shut = inputs.new_zeros(4, self.lstm.hidden_size, 1)
        shut[0] = _NEVER
        weights = [
            torch.cat([weight, shut.flatten(0, 1)], 1) if name.startswith("weight_ih") else weight
            for name, weight in self.lstm.named_parameters()
        ]
        marked = torch.cat([inputs, ~mask[..., None]], dim=-1)
        start = (inputs.new_zeros(2, len(inputs), self.lstm.hidden_size),) * 2
        return torch.lstm(marked, start, weights, True, 1, 0.0, self.training, True, True)[0]

    def _as_onnx(self, inputs: Tensor) -> Tensor:
        """ONNX's own operator: left to itself, the exporter fixes the sentence's length."""
        size = self.lstm.hidden_size
        w, r, w_bias, r_bias = (
            torch.stack([torch.cat([x.split(size)[gate] for gate in (0, 3, 1, 2)]) for x in pair])
            for pair in zip(*self.lstm.all_weights, strict=True)
        )
        states = torch.onnx.ops.symbolic(
            "LSTM",
            [inputs.transpose(0, 1), w, r, torch.cat([w_bias, r_bias], dim=1)],
            {"direction": "bidirectional", "hidden_size": size},
            dtype=inputs.dtype,
            shape=(inputs.shape[1], 2, inputs.shape[0], size),
        )
        return states.permute(2, 0, 1, 3).flatten(2)


class DualMemory(nn.Module):
    """Dual Memory Interaction. Index 0 is the aspect side, and 1 the opinion side."""

    def __init__(self) -> None:
        super().__init__()
        self.memories = nn.Parameter(torch.empty(2, WIDTH))
        # W[h:m] + b as W_h h + b + W_m m, whose first part is the same at every hop.
        self.of_words = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(2))
        self.of_memory = nn.ModuleList(nn.Linear(WIDTH, WIDTH, bias=False) for _ in range(2))
        # G_a, G_o and G_ao. Each slice G[:, k] is a bilinear form: memory x word.
        self.tensors = nn.ParameterList(torch.empty(WIDTH, _RELATIONS, WIDTH) for _ in range(3))
        self.scorers = nn.Parameter(torch.empty(2, 2 * _RELATIONS))
        self.drop = Dropout(_DROPOUT)

    def forward(self, words: Tensor, mask: Tensor | None) -> Features:
        g_a, g_o, g_ao = map(self.drop, self.tensors)
        from_words = [layer(words) for layer in self.of_words]

        memories = list(self.memories[:, None])  # (1, H) each, and (B, H) after the first hop
        attention = []
        for _ in range(_HOPS):
            m_a, m_o = memories
            h_a, h_o = (
                words + (from_words[side] + self.of_memory[side](memory)[:, None]).relu()
                for side, memory in enumerate(memories)
            )
            aspect = torch.cat([h_a @ _left(m_a, g_a), h_o @ _left(m_o, g_ao)], dim=-1)
            opinion = torch.cat([h_o @ _left(m_o, g_o), h_a @ _right(m_a, g_ao)], dim=-1)

            scores = torch.stack([aspect @ self.scorers[0], opinion @ self.scorers[1]], dim=1)
            if mask is not None:
                scores = scores.masked_fill(~mask[:, None], float("-inf"))
            weights = scores.softmax(-1)  # (B, 2, T)
            attention.append(weights.mT)
            summaries = weights @ words  # (B, 2, H)
            memories = [memory + summaries[:, side] for side, memory in enumerate(memories)]
        return Features(aspect, opinion, torch.stack(attention, dim=2))


def _left(memory: Tensor, tensor: Tensor) -> Tensor:
    """m^T G as (B, H, K). Once a sentence, this costs a tenth of m^T G h once a word."""
    return (memory @ tensor.flatten(1)).view(-1, _RELATIONS, WIDTH).mT


def _right(memory: Tensor, tensor: Tensor) -> Tensor:
    """m^T G^T, likewise."""
    return (memory @ tensor.flatten(0, 1).T).view(-1, WIDTH, _RELATIONS)


class SalNetwork(nn.Module):
    def __init__(self, vectors: Tensor, memory: bool) -> None:
        super().__init__()
        # Trained, the source's aspect words drift away from the target's, and F1 there falls.
        self.embedding = nn.Embedding.from_pretrained(vectors, freeze=True)
        self.boundary_lstm = BiLstm(vectors.shape[1])
        self.memory = DualMemory() if memory else None
        self.unified_lstm = BiLstm(WIDTH)
        self.boundary_head = nn.Linear(WIDTH, 5)
        self.unified_head = nn.Linear(WIDTH, 13)
        self.opinion_head = nn.Linear(WIDTH, 2)
        self.discriminator = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, 2))
        self.drop = Dropout(_DROPOUT)
        for name, weight in self.named_parameters():
            if "lstm" not in name and "embedding" not in name:
                bound = 0.0 if name.endswith("bias") else 0.2
                nn.init.uniform_(weight, -bound, bound)

    def features(self, word_ids: Tensor, mask: Tensor | None = None) -> Features:
        states = self.boundary_lstm(self.drop(self.embedding(word_ids)), mask)
        if self.memory is None:
            return Features(states, states, torch.zeros_like(states[..., :2])[:, :, None])
        features: Features = self.memory(states, mask)
        return features

    def tag_logits(self, aspect: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Boundary tags (B, T, 5) and unified tags (B, T, 13)."""
        unified = self.unified_head(self.drop(self.unified_lstm(aspect, mask)))
        return self.boundary_head(self.drop(aspect)), unified

    def forward(self, word_ids: Tensor, mask: Tensor | None = None) -> tuple[Tensor, ...]:
        """The fields of the runtime's `SalReading`."""
        features = self.features(word_ids, mask)
        boundary, unified = self.tag_logits(features.aspect, mask)
        return boundary.softmax(-1), unified.softmax(-1), features.attention
