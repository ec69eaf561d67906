"""What a data layer gets from each sample: a vector or an id, or a sequence of either."""

from typing import NamedTuple

from teachflow.core.arguments import whole_number
from teachflow.dialects.paddle._names import publish

__all__ = [
    "dense_array", "dense_vector", "dense_vector_sequence", "integer_value",
    "integer_value_sequence", "sparse_binary_vector", "sparse_binary_vector_sequence",
    "sparse_float_vector", "sparse_float_vector_sequence", "sparse_vector",
]  # fmt: skip


class InputType(NamedTuple):
    dim: int  # the length of a vector, or how many different ids there are
    is_id: bool
    is_sequence: bool
    sparse: str = ""  # "binary" or "float"


def dense_vector(dim: int) -> InputType:
    """`dim` floats."""
    return InputType(whole_number("dim", dim), is_id=False, is_sequence=False)


def dense_vector_sequence(dim: int) -> InputType:
    """A list of any length, of `dim` floats each."""
    return dense_vector(dim)._replace(is_sequence=True)


def sparse_binary_vector(dim: int) -> InputType:
    """`dim` zeros and ones, fed as a list of the ones' positions."""
    return dense_vector(dim)._replace(sparse="binary")


def sparse_binary_vector_sequence(dim: int) -> InputType:
    return sparse_binary_vector(dim)._replace(is_sequence=True)


def sparse_float_vector(dim: int) -> InputType:
    """`dim` floats, fed as a list of (position, value) for those that are not 0."""
    return dense_vector(dim)._replace(sparse="float")


def sparse_float_vector_sequence(dim: int) -> InputType:
    return sparse_float_vector(dim)._replace(is_sequence=True)


def integer_value(value_range: int) -> InputType:
    """One id, such as a class or a word, from 0 to `value_range` − 1."""
    return InputType(whole_number("value_range", value_range), is_id=True, is_sequence=False)


def integer_value_sequence(value_range: int) -> InputType:
    """A list of ids of any length, such as the words of a sentence."""
    return integer_value(value_range)._replace(is_sequence=True)


dense_array, sparse_vector = dense_vector, sparse_float_vector
publish(globals())
