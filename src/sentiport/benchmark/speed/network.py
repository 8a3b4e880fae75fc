"""How fast the starter could be: with nothing around its network, and at the CPU's own limit."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import onnx

from sentiport.runtime.encoder import EncoderPredictor
from sentiport.runtime.model import load, usable_cores
from sentiport.runtime.pieces import Row
from sentiport.runtime.session import open_session
from sentiport.text import Words
from sentiport.training.export import layer_weights

_SIDE, _PRODUCTS = 768, 500


def alone(texts: Sequence[str]) -> Callable[[], object]:
    """Only the calls of ONNX Runtime."""
    predictor = EncoderPredictor(load().bundle)
    rows = _rows(predictor, texts)
    return lambda: _on_all_cores(predictor.run, rows)


def limit(texts: Sequence[str]) -> float:
    """Texts a second, if only the network's int8 products took time, and ran at their best."""
    bundle = load().bundle
    tokens = sum(len(row.token_ids) for row in _rows(EncoderPredictor(bundle), texts))
    return float(len(texts) * _int8_rate() / (layer_weights(bundle) * tokens))


def _int8_rate() -> float:
    """Multiplications a second."""
    model = onnx.parser.parse_model(
        f'<ir_version: 10, opset_import: ["": 20]> product (uint8[{_SIDE}, {_SIDE}] a) '
        f"=> (int32[{_SIDE}, {_SIDE}] c) {{ c = MatMulInteger(a, b) }}"
    )
    square = np.ones((_SIDE, _SIDE), np.int8)
    model.graph.initializer.append(onnx.numpy_helper.from_array(square, "b"))
    session, inputs = open_session(model.SerializeToString()), {"a": square.view(np.uint8)}
    start = time.perf_counter()
    _on_all_cores(lambda _: session.run(None, inputs), range(_PRODUCTS))
    return _PRODUCTS * _SIDE**3 / (time.perf_counter() - start)


def _rows(predictor: EncoderPredictor, texts: Sequence[str]) -> list[Row]:
    return [row for text in texts for row in predictor.splitter.rows(Words.of(text))]


def _on_all_cores(job: Callable[[Any], object], items: Sequence[object]) -> None:
    def share(core: int) -> None:
        for item in items[core::cores]:
            job(item)

    with ThreadPoolExecutor(cores := usable_cores()) as pool:
        list(pool.map(share, range(cores)))
