"""`train.pretrain` for several processes on one machine, with nothing listening beyond it.

Gloo listens at the host's public address and JAX has no setting for that, so this patches one of
jaxlib's private functions. The tests and `benchmarks.training.devices` start it.
"""

from functools import partial

from jaxlib import _jax

from jaxemb.commands.runner import run
from train.pretrain import main

if __name__ == "__main__":
    _jax.make_gloo_tcp_collectives = partial(_jax.make_gloo_tcp_collectives, hostname="127.0.0.1")
    run(main)
