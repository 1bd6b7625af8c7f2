"""Text as word ids: the vocabulary, its phrases, windows and n-grams."""
