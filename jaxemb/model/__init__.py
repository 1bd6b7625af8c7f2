"""The immutable Model, its queries and its folder on disk."""
