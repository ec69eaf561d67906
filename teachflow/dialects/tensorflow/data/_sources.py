"""The sources of a dataset: tensors, a range or a generator."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import repeat
from typing import Any

from teachflow.core.errors import ShapeError, TeachflowError, UsageError, WrongTypeError, shape_text
from teachflow.data import elements
from teachflow.data.batching import row_count
from teachflow.data.pipeline import Stage, check_function, function_name
from teachflow.data.stages import Source
from teachflow.dialects.tensorflow._arrays import to_array, to_numpy
from teachflow.dialects.tensorflow._shapes import TensorSpec
from teachflow.dialects.tensorflow._tensor import unwrap
from teachflow.dialects.tensorflow.data import _specs
from teachflow.dialects.tensorflow.data._arguments import whole
from teachflow.dialects.tensorflow.data._recipe import Recipe
from teachflow.dialects.tensorflow.dtypes import core_dtype
from teachflow.dialects.tensorflow.errors import InvalidArgumentError
from teachflow_kernels.arrays import Array


def whole_tensors(tensors: Any) -> Recipe:
    given, spec = _tensors_in(tensors, "from_tensors")

    def build(*arrays: Array) -> Stage:
        element = elements.packer(spec)(_with_nones(spec, arrays, None))
        return Source("from_tensors", lambda: [element], 1)

    return Recipe(spec, build, *given)


def slices(tensors: Any) -> Recipe:
    try:
        given, spec = _tensors_in(tensors, "from_tensor_slices")
    except TeachflowError as error:
        if isinstance(tensors, list) and any(getattr(x, "ndim", 0) for x in tensors):
            error.fix = "A list is one tensor. For features with labels, write a tuple: (x, y)."
        raise
    if not all(tensor.shape for tensor in given):
        raise ShapeError(
            "from_tensor_slices cuts tensors into rows, but a single value has none.",
            "A tuple is a structure and a list is one tensor: write [1, 2, 3], not (1, 2, 3).",
        )
    try:
        row_count("from_tensor_slices", [tensor.shape for tensor in given], ShapeError)
    except ShapeError as error:
        error.operands = [("", x.shape, _specs.spec_of(x).dtype.name) for x in given]
        error.clashes = [(number, 0) for number in range(len(given))]
        raise

    def build(*arrays: Array) -> Stage:
        count = row_count("from_tensor_slices", [x.shape for x in arrays], InvalidArgumentError)
        return Source("from_tensor_slices", lambda: rows(spec, arrays), count)

    return Recipe(_specs.reshaped(spec, lambda shape: shape[1:]), build, *given)


def rows(spec: Any, arrays: Sequence[Iterable[Any]]) -> Iterator[Any]:
    """An element for each row of these arrays, which stand for the spec's tensors."""
    if isinstance(spec, TensorSpec):
        return iter(arrays[0])
    return map(elements.packer(spec), zip(*_with_nones(spec, arrays, repeat(None))))


def numbers(limits: tuple[Any, ...], output_type: Any) -> Recipe:
    if not 1 <= len(limits) <= 3:
        raise UsageError(
            f"Dataset.range takes one to three numbers, but got {len(limits)}.",
            "Write range(stop), range(start, stop) or range(start, stop, step).",
        )
    dtype = core_dtype(output_type)
    if dtype.kind not in "iuf":
        raise InvalidArgumentError("Dataset.range makes numbers.", "Use tf.int64 or tf.float32.")

    def build(*arrays: Array) -> Stage:
        ends = [int(array) for array in arrays]
        if ends[2:] == [0]:
            raise InvalidArgumentError("The step of Dataset.range cannot be 0.")
        values = range(*ends)
        to_array([*values[:1], *values[-1:]], dtype)  # which refuses ends that do not fit
        title = f"range({', '.join(map(str, ends))})"
        return Source(title, lambda: map(dtype.type, values), len(values))

    return Recipe(TensorSpec([], dtype), build, *(whole(n, "A range's limit") for n in limits))


def generated(generator: Callable[..., Any], spec: Any, args: Any) -> Recipe:
    check_function("from_generator", generator)

    def build(*arrays: Array) -> Stage:
        start = partial(_checked, partial(generator, *map(to_numpy, arrays)), spec)
        return Source(f"from_generator({function_name(generator)})", start).running(generator)

    return Recipe(spec, build, *map(unwrap, () if args is None else args))


def signature(types: Any, shapes: Any, given: Any) -> Any:
    """A generator's spec, from either way of writing it."""
    if given is None and types is not None:
        sizes = repeat(None) if shapes is None else elements.parts_like(types, shapes)
        if sizes is not None:
            return elements.with_parts(types, map(TensorSpec, sizes, elements.parts(types)))
    elif types is shapes is None and all(type(p) is TensorSpec for p in elements.parts(given)):
        return given
    raise WrongTypeError(
        "from_generator must be told what it yields, as TensorSpecs in tuples or dicts.",
        "For example: output_signature=(tf.TensorSpec([None], tf.float32), "
        "tf.TensorSpec([], tf.int32)).",
    )


def _checked(start: Callable[[], Any], spec: Any) -> Iterator[Any]:
    specs, pack = elements.parts(spec), elements.packer(spec)
    for number, sample in enumerate(start()):
        found, arrays = elements.parts_like(spec, sample), []
        for part, wanted in zip(found or (), specs):
            try:
                array = to_array(part, core_dtype(wanted.dtype))
            except TeachflowError as error:
                raise _misfit(number, spec, error.problem) from None
            if not wanted.shape.is_compatible_with(array.shape):
                raise _misfit(number, spec, f"One part has shape {shape_text(array.shape)}.")
            arrays.append(array)
        if found is None:
            raise _misfit(number, spec, f"It is a {type(sample).__name__} with other parts.")
        yield pack(arrays)


def _misfit(number: int, spec: Any, how: str) -> InvalidArgumentError:
    return InvalidArgumentError(
        f"In from_generator, sample {number} (counting from 0) is not the "
        f"{_specs.words_for(spec)} that was declared. {how}",
        "Make output_signature match what is yielded. None is a size that varies.",
    )


def _tensors_in(structure: Any, where: str) -> tuple[list[Any], Any]:
    converted = elements.each_part(lambda x: None if x is None else unwrap(x), structure)
    tensors = [part for part in elements.parts(converted) if part is not None]
    if not tensors:
        raise UsageError(f"{where} was given no tensor.", "Pass an array, or a tuple of arrays.")
    return tensors, elements.each_part(
        lambda x: _specs.NoneTensorSpec() if x is None else _specs.spec_of(x), converted
    )


def _with_nones(spec: Any, arrays: Any, none: Any) -> list[Any]:
    remaining = iter(arrays)
    return [next(remaining) if isinstance(s, TensorSpec) else none for s in elements.parts(spec)]
