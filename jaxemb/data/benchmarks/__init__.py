"""Human judgements to score a model against."""
