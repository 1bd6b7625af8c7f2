"""Text sources, tokens, vocabulary, n-grams and benchmark files. NumPy and Arrow only."""
