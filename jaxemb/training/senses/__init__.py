"""A vector for each sense."""
