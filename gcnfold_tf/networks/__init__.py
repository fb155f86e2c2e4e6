"""The Keras models and their layers."""
