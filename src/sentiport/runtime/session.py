"""ONNX Runtime, set up the same way for every method."""

import onnxruntime


def open_session(network: bytes) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # One text a core beats all cores on one text, and the sums cannot depend on the core count.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # It keeps a plan for every input shape.
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
