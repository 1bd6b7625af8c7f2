"""Questions to a model. None needs JAX."""
