import numpy as np

from jaxemb.training.keys import Lottery


def test_a_lottery_draws_in_proportion_and_never_without_a_chance():
    chances = np.array([0, 3, 0, 1, 4, 0], np.float32)
    drawn = Lottery(chances).draw(np.random.default_rng(0), 80_000)
    np.testing.assert_allclose(np.bincount(drawn, minlength=6), 10_000 * chances, rtol=0.03)
