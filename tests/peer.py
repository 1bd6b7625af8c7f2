"""gensim, as an independent implementation and a source of real files.

It cannot be built past Python 3.13. There these skip the test, which `.ci/run` runs on 3.13.
"""

import pytest


def gensim(module="models"):
    return pytest.importorskip(f"gensim.{module}")


def datapath(name):
    return gensim("test.utils").datapath(name)
