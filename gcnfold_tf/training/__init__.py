"""Training: data, batches, the two steps, and the model folder that they end in."""
