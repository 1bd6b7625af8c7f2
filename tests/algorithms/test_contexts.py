import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxemb.algorithms import contexts
from jaxemb.config.senses import ContextConfig, SensesConfig
from jaxemb.data.corpus.windows import Windows, is_repeat

PLAIN, WEIGHTED = (ContextConfig(radius=3, skipped=0, weighted=each) for each in (False, True))
TABLE = contexts.unit(np.random.default_rng(0).normal(size=(9, 6))).astype(np.float32)


@given(
    st.lists(st.lists(st.integers(0, 8), max_size=9), max_size=5),
    st.integers(1, 4),
    st.integers(0, 2),
)
def test_windows_stay_in_their_lines(lines, radius, skipped):
    text = Windows(
        np.array([word for line in lines for word in [*line, -1]], np.int32), radius, skipped
    )
    padded = [[-1] * radius + [w for w in line if w >= skipped] + [-1] * radius for line in lines]
    width = 2 * radius + 1
    expected = [line[i : i + width] for line in padded for i in range(len(line) - width + 1)]
    assert text.at(np.flatnonzero(text.ids >= 0)).tolist() == expected


def test_quotations_are_repeats():
    windows = [
        ([1, 2, 3, 0, 4, 5, 6], False),
        ([9, 2, 3, 0, 4, 5, 9], True),
        ([1, 2, 3, 0, 7, 7, 7], True),
        ([8, 8, 8, 0, 4, 5, 6], True),
        ([-1, -1, -1, 0, 1, 2, 3], False),
        ([-1, -1, -1, 0, 3, 2, 1], False),
    ]
    assert is_repeat(np.array([w for w, _ in windows])).tolist() == [r for _, r in windows]


def test_the_papers_context_is_the_plain_mean():
    found = contexts.embed(TABLE, np.array([[-1, 3, 0, 5, 5], [-1, -1, 0, -1, -1]]), PLAIN)
    np.testing.assert_allclose(
        found, [contexts.unit(TABLE[[3, 5, 5]].mean(axis=0)), [0] * 6], atol=1e-6
    )


def test_the_weighted_context_is_the_documented_sum():
    window, total = np.array([-1, 3, 2, 0, 5, 0, 8]), np.zeros(6)
    for distance, word in [(2, 3), (1, 2), (1, 5), (3, 8)]:
        total += (
            max(TABLE[word] @ TABLE[0] + 0.3, 0) ** 2 * (1 + distance / 1.5) ** -0.7 * TABLE[word]
        )
    expected = contexts.unit(total - 0.3 * (total @ TABLE[0]) * TABLE[0])
    jitted = jax.jit(contexts.embed, static_argnames="config")
    for embed in (contexts.embed, jitted):
        assert np.asarray(embed(TABLE, window, WEIGHTED)) == pytest.approx(expected, abs=1e-5)


def test_the_table_removes_what_all_words_share():
    inputs, outputs = np.random.default_rng(0).normal(size=(2, 500, 16)) * np.arange(1, 17) + 20
    table = contexts.make_table(inputs, outputs, np.full(500, 1 / 500), SensesConfig(whitening=0.5))
    variances = np.linalg.eigvalsh(table.T @ table / 500)
    assert np.linalg.norm(table.mean(axis=0)) < 0.1
    assert variances.max() < 1.5 * np.median(variances)
