"""Progress bars. Training's shows words per second, the epoch's loss and the time left."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


def track[Item](items: Iterable[Item], name: str, total: int, *, visible: bool) -> Iterable[Item]:
    """The items, behind a plain bar."""
    layout = "{desc} {percentage:3.0f}%|{bar}| {remaining} left"
    return tqdm(items, name, total, bar_format=layout, mininterval=0.5, disable=not visible)


@contextmanager
def progress_bar(
    words: int, epochs: int, rounds_per_epoch: int, rounds: int, *, visible: bool
) -> Iterator[Callable[[int, float], None]]:
    """Yields a function to call after each round, with its epoch and that epoch's mean loss.

    `rounds` were done before.
    """
    with tqdm(
        total=epochs * words,
        initial=rounds * words // rounds_per_epoch,
        desc=f"epoch 1/{epochs}",
        unit=" words",
        unit_scale=True,
        bar_format="{desc} {percentage:3.0f}%|{bar}| {rate_noinv_fmt}{postfix}, {remaining} left",
        mininterval=0.5,
        disable=not visible,
    ) as bar:

        def advance(epoch: int, loss: float) -> None:
            nonlocal rounds
            rounds += 1
            bar.set_description_str(f"epoch {epoch + 1}/{epochs}", refresh=False)
            bar.set_postfix_str(f"loss {loss:.3f}", refresh=False)
            bar.update(rounds * words // rounds_per_epoch - bar.n)
            if rounds % rounds_per_epoch == 0:
                bar.refresh()

        yield advance
