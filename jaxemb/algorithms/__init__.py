"""Pure JAX functions: arrays in, arrays out."""
