"""Judging predictions: the scores, and the methods that can be scored."""
