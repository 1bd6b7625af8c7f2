"""The `jaxemb` command, and what the drivers in `train/` and `eval/` share."""
