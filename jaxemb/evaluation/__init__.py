"""Scores of a model against human judgements."""
