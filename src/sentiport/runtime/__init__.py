"""Prediction without torch: text -> windows -> ONNX -> predictions."""
