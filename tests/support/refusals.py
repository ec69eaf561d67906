"""What every refusal must look like."""

from contextlib import contextmanager

import pytest

import teachflow as flow


@contextmanager
def refused(*words, kind=flow.TeachflowError):
    """Expect a short TeachflowError that has these words and names a line of the calling test."""
    with pytest.raises(kind) as caught:
        yield caught
    message = str(caught.value)
    assert isinstance(caught.value, flow.TeachflowError)
    assert len(message.splitlines()) <= 8, message
    assert caught.value.source.label.startswith("test_"), message
    for word in words:
        assert word in message
