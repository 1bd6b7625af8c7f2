"""Gao and Ichise's stages: compression and fine-tuning."""
