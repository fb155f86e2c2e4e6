"""Prediction without TensorFlow: model folders, their runner, decoding, worker pools."""
