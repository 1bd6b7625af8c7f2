from itertools import count, islice

from hypothesis import given
from hypothesis import strategies as st

from jaxemb.data.memory import map_ahead


@given(st.lists(st.integers()), st.integers(1, 4))
def test_results_keep_their_order(items, threads):
    assert list(map_ahead(str, items, threads)) == list(map(str, items))


def test_an_endless_stream_is_read_only_a_little_ahead():
    source = count()
    assert list(islice(map_ahead(abs, source, 2), 3)) == [0, 1, 2]
    assert next(source) == 5
