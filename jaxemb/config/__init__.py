"""Frozen settings. Their docstrings are the commands' help, and a model stores their values."""

from jaxemb.config.skipgram import NgramConfig as NgramConfig
