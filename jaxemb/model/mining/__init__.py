"""Find synonyms without JAX: propose pairs, measure their evidence, and rank them."""
