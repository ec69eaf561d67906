"""The stages stream, and know how many elements they will give."""

import itertools
import math
import random
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from teachflow.data.shuffling import BlockShuffle, Shuffle
from teachflow.data.stages import (
    Batch,
    Cache,
    Chain,
    Filter,
    Map,
    Repeat,
    Slice,
    Source,
    Window,
    Zip,
)


def numbers(n):
    return Source("numbers", lambda: range(n), n)


def words():
    generator = random.Random(0)
    return iter(lambda: generator.getrandbits(32), None)


sizes = st.integers(1, 5)
STAGES = st.one_of(
    st.builds(lambda n, drop: lambda s: Batch(s, n, drop), sizes, st.booleans()),
    st.builds(lambda *a: lambda s: Window(s, *a, list), sizes, sizes, sizes, st.booleans()),
    st.builds(lambda n: lambda s: Slice(s, start=n), sizes),
    st.builds(lambda n: lambda s: Slice(s, stop=n), sizes),
    st.builds(lambda n: lambda s: Repeat(s, n), st.integers(0, 3)),
    st.builds(lambda n: lambda s: Shuffle(s, n, words), sizes),
    st.builds(lambda n: lambda s: Zip(s, numbers(n)), sizes),
    st.just(lambda s: Chain(s, Cache(s))),
)


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 20), st.lists(STAGES, max_size=4))
def test_a_count_is_what_a_pass_gives(n, steps):
    stage = numbers(n)
    for step in steps:
        stage = step(stage)
    assert stage.count == sum(1 for _ in stage)


def test_an_endless_source_is_read_only_as_far_as_needed():
    source = itertools.count()
    batches = Batch(Shuffle(Map(Source("endless", lambda: source), abs), 10, words), 4)
    assert len(list(Slice(batches, stop=2))) == 2
    assert next(source) == 10 + 7


def test_memory_follows_the_buffer_and_not_the_source():
    pictures = Source("pictures", lambda: (np.zeros(10_000, "uint8") for _ in range(5_000)))
    tracemalloc.start()
    for _ in Batch(BlockShuffle(Shuffle(Filter(pictures, len), 20, words), 20), 8):
        pass
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1_500_000  # of 50 MB that pass


def test_nothing_leaves_a_shuffle_before_it_has_entered():
    order = list(Shuffle(numbers(200), 5, words))
    assert sorted(order) == list(range(200)) != order
    assert all(sample < place + 5 for place, sample in enumerate(order))


def test_repeating_nothing_for_ever_ends():
    nothing = Repeat(Filter(numbers(3), lambda n: False))
    assert list(nothing) == []
    assert Repeat(numbers(3)).count == math.inf


def test_a_cache_keeps_only_a_whole_pass():
    seen = []
    cached = Cache(Map(numbers(3), lambda n: seen.append(n) or n))
    assert [list(stage) for stage in (Slice(cached, stop=1), cached, cached)][2] == [0, 1, 2]
    assert seen == [0, 0, 1, 2]


def test_a_users_own_error_keeps_its_class_and_says_where():
    def invert(n):
        return 1 / (n - 2)

    with pytest.raises(ZeroDivisionError) as caught:
        list(Map(numbers(5), invert))
    assert caught.value.__notes__ == ["In map(invert), at sample 2 (counting from 0)."]
