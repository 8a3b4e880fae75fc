"""The encoder network as an int8 ONNX model, and back."""

import json
import logging
import tempfile
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
import transformers
from onnx import numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from sentiport.bundle import NETWORK, Bundle
from sentiport.runtime.decoding import Decoder, Reading
from sentiport.runtime.encoder import TOKENIZER
from sentiport.training.encoder import Encoder
from sentiport.training.networks.encoder import EncoderNetwork, reading_of

_BACKBONE = "backbone.json"
_TRANSPOSED = ".T"
_LEVELS = 64  # On each side of zero, for a unit's weights in `int8`.


class _OneWindow(nn.Module):
    def __init__(self, network: EncoderNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, token_ids: Tensor, word_starts: Tensor) -> tuple[Tensor, ...]:
        return reading_of(self.network(token_ids, word_starts))


def export_encoder(encoder: Encoder, decoder: Decoder) -> Bundle:
    network = encoder.network.cpu()
    inputs = {"token_ids": torch.arange(5, 14)[None], "word_starts": torch.arange(1, 6)[None]}
    graph = to_onnx(_OneWindow(network), inputs, Reading._fields)
    encoder.network.to(encoder.device)
    config = network.backbone.config.to_dict() | {"_name_or_path": ""}
    files = {
        NETWORK: int8(graph),
        TOKENIZER: encoder.tokenizer_json.encode(),
        _BACKBONE: json.dumps(config, indent=2).encode(),
    }
    return Bundle("encoder", {"decoder": asdict(decoder), "mask_id": encoder.mask_id}, files)


def recover_encoder(bundle: Bundle) -> Encoder:
    """A trainable network with an exported model's weights, exact but for their rounding."""
    config = transformers.AutoConfig.for_model(**json.loads(bundle.files[_BACKBONE]))
    backbone = transformers.AutoModel.from_config(config, attn_implementation="eager")
    network = EncoderNetwork(backbone)
    graph = onnx.load_from_string(bundle.files[NETWORK]).graph
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for name in [n.removesuffix("_quantized") for n in stored if n.endswith("_quantized")]:
        steps = stored[f"{name}_quantized"].astype(np.float32) - stored[f"{name}_zero_point"]
        stored[name] = steps * stored[f"{name}_scale"]
    # What the graph lacks, such as BERT's pooler, no answer depends on.
    for name, weight in _OneWindow(network).state_dict().items():
        if name + _TRANSPOSED in stored:
            weight.copy_(torch.tensor(stored[name + _TRANSPOSED].T))
        elif name in stored:
            weight.copy_(torch.tensor(stored[name]))
    return Encoder(network, bundle.files[TOKENIZER].decode(), bundle.settings["mask_id"])


@torch.no_grad()
def round_by_chance(encoder: Encoder, seed: int) -> None:
    """Before exporting a recovered encoder again, so that what it has learnt since is kept.

    Its weights began on the int8 grid, and a short fit moves them by less than half a step, which
    rounding to the nearest would undo. Rounding up or down by chance keeps the move on average.
    """
    generator = torch.Generator().manual_seed(seed)
    for module in encoder.network.backbone.modules():
        if isinstance(module, nn.Linear):
            weight = module.weight
            step = weight.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / _LEVELS
            chance = torch.rand(weight.shape, generator=generator).to(weight.device)
            weight.copy_((weight / step + chance).floor().clamp(-_LEVELS, _LEVELS) * step)


def layer_weights(bundle: Bundle) -> int:
    """How many multiplications a token costs in an exported BERT's layers, attention aside."""
    shape = json.loads(bundle.files[_BACKBONE])
    width = shape["hidden_size"]
    return int(shape["num_hidden_layers"] * width * (4 * width + 2 * shape["intermediate_size"]))


def to_onnx(
    module: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str]
) -> onnx.ModelProto:
    """The graph for one text of any length, with every weight under its name in `module`."""
    with _quiet():
        program = torch.onnx.export(
            module.eval(),
            kwargs=dict(inputs),
            output_names=outputs,
            dynamic_shapes={name: {1: torch.export.Dim.DYNAMIC} for name in inputs},
            opset_version=20,
            dynamo=True,
            optimize=False,  # It would rename and merge weights. ONNX Runtime optimises on load.
            verbose=False,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    graph = model.graph
    # The exporter's notes hold stack traces, with the paths of the machine that trained.
    parts: list[Any] = [model, graph, *graph.node, *graph.initializer, *graph.input, *graph.output]
    for part in parts:
        part.ClearField("metadata_props")
    graph.ClearField("value_info")
    return model


def int8(model: onnx.ModelProto) -> bytes:
    # Only a product with a stored matrix is quantised, so store the transposes themselves.
    weights = {tensor.name: tensor for tensor in model.graph.initializer}
    for node in list(model.graph.node):
        users = [n for n in model.graph.node if node.input and node.input[0] in n.input]
        if node.op_type == "Transpose" and node.input[0] in weights and len(users) == 1:
            weight, name = weights[node.input[0]], node.input[0] + _TRANSPOSED
            weight.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weight).T, name))
            model.graph.node.remove(node)
            for user in model.graph.node:
                user.input[:] = [name if x == node.output[0] else x for x in user.input]

    # The heads and the position vectors are small and sensitive, so they stay as they are.
    large = {
        tensor.name
        for tensor in model.graph.initializer
        if "backbone." in tensor.name and "position" not in tensor.name
    }
    with tempfile.TemporaryDirectory() as folder, _quiet():
        path = Path(folder, NETWORK)
        quantize_dynamic(
            model,
            path,
            op_types_to_quantize=["MatMul", "Gather"],
            nodes_to_exclude=[n.name for n in model.graph.node if large.isdisjoint(n.input)],
            weight_type=QuantType.QInt8,
            per_channel=True,
            # Without VNNI, pairs of u8 x s8 products are summed in 16 bits and can saturate.
            # With 7-bit weights they cannot: 2 x 255 x 64 < 32,768.
            reduce_range=True,
        )
        quantized = onnx.load(path)
    quantized.graph.ClearField("value_info")
    return bytes(quantized.SerializeToString())


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter and the quantiser give advice that is meant for us, not for our users."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
