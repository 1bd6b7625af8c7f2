"""Train through the Python interface, in a process that has already used JAX.

from_python.py FOLDER SETTINGS_JSON CORPUS...
"""

import json
import sys
from pathlib import Path

import jax

import jaxemb

if __name__ == "__main__":
    settings = json.loads(sys.argv[2])
    key = jax.random.key(settings.pop("seed"))
    jax.random.normal(key, (8, 8)).sum().block_until_ready()
    corpus = jaxemb.encode_corpus(map(Path, sys.argv[3:]), min_count=settings.pop("min_count"))
    jaxemb.save(jaxemb.pretrain(key, corpus, jaxemb.SkipgramConfig(**settings)), sys.argv[1])
