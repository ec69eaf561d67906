"""Ways for a file to go wrong, for property tests."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st


def seeded(examples=100):
    return settings(
        max_examples=examples,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
    )


def truncated(content):
    return st.integers(0, len(content) - 1).map(lambda size: content[:size])


@st.composite
def overwritten(draw, content):
    """The same bytes, but for a short stretch."""
    start = draw(st.integers(0, len(content) - 1))
    patch = draw(st.binary(min_size=1, max_size=8) | st.just(b"\xff\xff\xff\x7f"))
    return content[:start] + patch + content[start + len(patch) :]


def damaged(content):
    return truncated(content) | overwritten(content)
