"""Layers that turn words and categories into numbers. They work on the host, with NumPy."""

import string
from collections import Counter, UserDict
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY
from typing import Any, ClassVar

import numpy as np

from teachflow.core.arguments import one_of
from teachflow.core.errors import ShapeError, UsageError, WrongTypeError
from teachflow.core.place import placed
from teachflow.core.tensor import Spec
from teachflow.dialects.tensorflow._arrays import to_array, to_numpy
from teachflow.dialects.tensorflow._tensor import unwrap, wrap
from teachflow.dialects.tensorflow.dtypes import core_dtype
from teachflow.dialects.tensorflow.keras._batches import batches_to_adapt
from teachflow.dialects.tensorflow.keras._layer import Layer
from teachflow.dialects.tensorflow.keras._settings import find
from teachflow.dialects.tensorflow.keras._tensors import floatx
from teachflow.dialects.tensorflow.keras.preprocessing.sequence import pad_sequences
from teachflow.ops.taps import call_python

_PUNCTUATION = string.punctuation.encode()


def _on_host(layer: Layer, function: Callable[[Any], Any], x: Any, shape: Any, dtype: str) -> Any:
    def run(array: Any) -> list[Any]:
        return [placed(to_array(function(np.asarray(to_numpy(array), object)), spec.dtype))]

    spec = Spec(tuple(shape), core_dtype(dtype))
    return wrap(call_python(run, [unwrap(x)], [spec], type(layer).__name__)[0])


def _counted(rows: Any, width: int, mode: str) -> Any:
    """For each row of ids, how often each occurs, or else whether. -1 is left out."""
    counts = np.zeros((len(rows), width), floatx())
    for row, ids in zip(counts, rows):
        row += np.bincount([number for number in ids if number >= 0], minlength=width)
    return counts if mode in ("count", "tf_idf") else counts.clip(max=1)


def _encoded(layer: Any, ids: Callable[[Any], Any], x: Any, width: int, dtype: str) -> Any:
    """One-hot rows, or a row for all the ids along the last axis."""
    shape, mode = tuple(x.shape), layer.output_mode
    has_own_axis = shape and (mode != "one_hot" or (shape[-1] == 1 and len(shape) > 1))

    def encode(array: Any) -> Any:
        rows = ids(array) if has_own_axis else ids(array)[..., None]
        return _counted(rows.reshape(-1, rows.shape[-1]), width, mode).reshape(*rows.shape[:-1], -1)

    return _on_host(layer, encode, x, (*(shape[:-1] if has_own_axis else shape), width), dtype)


class CategoryEncoding(Layer):
    num_tokens: int
    output_mode: str = "multi_hot"

    def call(self, inputs: Any) -> Any:
        def ids(array: Any) -> Any:
            if array.size and not 0 <= array.min() <= array.max() < self.num_tokens:
                raise UsageError(
                    f"With num_tokens={self.num_tokens}, the ids must be from 0 to 1 less."
                )
            return array.astype("int64")

        one_of("output_mode", self.output_mode, ["one_hot", "multi_hot", "count"])
        return _encoded(self, ids, inputs, self.num_tokens, self.dtype)


class _Vocabulary(Layer):
    max_tokens: int | None = None
    output_mode: str = "int"
    pad_to_max_tokens: bool = False
    vocabulary: Any = None

    _of: ClassVar[str] = "string"
    _modes: ClassVar[Any] = "int", "one_hot", "multi_hot", "count"
    _marks: list[Any]  # the tokens for padding and for unknown words, if it has those

    def _set_up(self) -> None:
        self.output_mode = {"binary": "multi_hot", "tf-idf": "tf_idf"}.get(
            self.output_mode, self.output_mode
        )
        one_of("output_mode", self.output_mode, self._modes)
        self._marks, self._ids = self._special(), _Table()
        self._marks = self._marks if self.output_mode == "int" else self._marks[-1:]
        if isinstance(self.vocabulary, str):
            raise WrongTypeError(
                "teachflow reads no vocabulary from a path.", "Give a list of words."
            )
        if self.vocabulary is not None:
            self.set_vocabulary(self.vocabulary)

    def _special(self) -> list[Any]:
        raise NotImplementedError

    def _key(self, token: Any) -> Any:
        return (
            int(token)
            if self._of != "string"
            else token.decode(errors="replace")
            if isinstance(token, bytes)
            else str(token)
        )

    def set_vocabulary(self, vocabulary: Any) -> None:
        tokens = [
            self._key(token)
            for token in (vocabulary.numpy() if hasattr(vocabulary, "numpy") else vocabulary)
        ]
        tokens = tokens if tokens[: len(self._marks)] == self._marks else self._marks + tokens
        ids = {token: number for number, token in enumerate(tokens)}
        if len(ids) < len(tokens) or len(ids) > (self.max_tokens or len(ids)):
            raise UsageError("The vocabulary repeats a token, or is longer than max_tokens.")
        self.vocabulary, self._ids = tokens, _Table(ids)

    def adapt(self, data: Any, steps: int | None = None) -> None:
        """Make the vocabulary of the commonest tokens in an array or a dataset."""
        counts: Counter[Any] = Counter()
        texts: Counter[Any] = Counter()  # in how many each occurs. None counts them all
        for batch in batches_to_adapt(data, steps):
            for tokens in self._rows(batch):
                counts.update(tokens)
                texts.update({None, *tokens})
        tokens = sorted(counts.keys() - self._marks, key=lambda x: (counts[x], x), reverse=True)
        self.set_vocabulary([*self._marks, *tokens][: self.max_tokens])
        if self.output_mode == "tf_idf":
            idf = np.log(1 + texts[None] / (1 + np.array([texts[x] for x in self.vocabulary[1:]])))
            self.idf_weights = np.array([idf.mean(), *idf], floatx())

    def _rows(self, batch: Any) -> Iterator[list[Any]]:
        yield [self._key(token) for token in np.ravel(np.asarray(batch, object))]

    def get_vocabulary(self, include_special_tokens: bool = True) -> list[Any]:
        return list(self.vocabulary or self._marks)[
            0 if include_special_tokens else len(self._marks) :
        ]

    def vocabulary_size(self) -> int:
        return len(self.get_vocabulary())

    def _id(self, token: Any) -> int:
        if not self._ids:
            raise UsageError(f"{self.name} has no vocabulary yet.", "Call its adapt on the data.")
        if token not in self._ids and not getattr(self, "num_oov_indices", 1):
            raise UsageError(f"{token!r:.60} is not in the vocabulary of {self.name}.")
        return self._ids.get(token, len(self._marks) - 1)

    @property
    def _width(self) -> int:
        if self.vocabulary is None and not self.pad_to_max_tokens:
            return self._saved_size or self._id(None)
        return self.max_tokens or 0 if self.pad_to_max_tokens else self.vocabulary_size()

    _saved_size = 0  # a file gives the size in the config, and the tokens only later

    @classmethod
    def from_config(cls, config: Any) -> Any:
        layer = cls(**config)
        layer._saved_size = config.get("vocabulary_size") or 0
        return layer

    @property
    def _input_dtype(self) -> str:
        return self._of

    def get_config(self) -> dict[str, Any]:
        return {name: x for name, x in super().get_config().items() if name != "dtype"}


class _Table(UserDict[Any, int]):
    """Not a dict, so that the search for a layer's weights passes it by."""


class StringLookup(_Vocabulary):
    max_tokens: int | None = None
    num_oov_indices: int = 1
    mask_token: Any = None
    oov_token: Any = "[UNK]"
    _: KW_ONLY
    invert: bool = False

    def _special(self) -> list[Any]:
        unknown = [self.oov_token] * one_of("num_oov_indices", self.num_oov_indices, [0, 1])
        return (
            unknown
            if self.mask_token is None or self.output_mode != "int"
            else [self.mask_token, *unknown]
        )

    def call(self, inputs: Any) -> Any:
        def find_id(token: Any) -> int:
            is_padding = self.output_mode != "int" and self._key(token) == self.mask_token
            return -1 if is_padding else self._id(self._key(token))

        def token_of(number: int) -> Any:
            return self.vocabulary[number] if 0 <= number < len(self.vocabulary) else self.oov_token

        if self.invert:
            return _on_host(self, np.vectorize(token_of, [object]), inputs, inputs.shape, self._of)
        ids = np.vectorize(find_id, ["int64"])
        if self.output_mode == "int":
            return _on_host(self, ids, inputs, inputs.shape, "int64")
        return _encoded(self, ids, inputs, self._width, "int64")

    def _converted(self, inputs: Any) -> Any:
        return wrap(unwrap(inputs))


class IntegerLookup(StringLookup):
    max_tokens: int | None = None
    _: KW_ONLY
    oov_token: Any = -1
    _of = "int64"


class TextVectorization(_Vocabulary):
    """Cleans texts, cuts them into words, and gives the words' ids or their counts."""

    max_tokens: int | None = None
    standardize: Any = "lower_and_strip_punctuation"
    split: Any = "whitespace"
    ngrams: Any = None
    output_mode: str = "int"
    output_sequence_length: int | None = None
    _: KW_ONLY
    idf_weights: Any = None
    _modes = "int", "multi_hot", "count", "tf_idf"

    def _special(self) -> list[Any]:
        kinds = ["lower_and_strip_punctuation", "lower", "strip_punctuation"]
        if isinstance(self.standardize, dict):
            self.standardize = find(self.standardize, "activations")
        elif isinstance(self.standardize, str):
            one_of("standardize", self.standardize, kinds)
        one_of("split", self.split or "None", ["whitespace", "character", "None"])
        return ["", "[UNK]"]

    def _converted(self, inputs: Any) -> Any:
        x = wrap(unwrap(inputs))
        if x.dtype != "string" or (len(x.shape) > 1 and tuple(x.shape[1:]) != (1,)):
            given = f"{x.dtype.name} of shape {x.shape}"
            raise ShapeError(f"{self.name} takes one string for each sample, but got {given}.")
        return x

    def _standardized(self, x: Any) -> Any:
        return self.standardize(x) if callable(self.standardize) else x

    def _rows(self, batch: Any) -> Iterator[list[Any]]:
        return map(self._tokens, np.ravel(np.asarray(self._standardized(self._converted(batch)))))

    def _tokens(self, text: bytes) -> list[str]:
        rule = self.standardize if isinstance(self.standardize, str) else ""
        text = text.lower() if "lower" in rule else text
        text = text.translate(None, _PUNCTUATION) if "strip" in rule else text
        parts = text.split() if self.split == "whitespace" else [text]
        words = list(self._key(text) if self.split == "character" else map(self._key, parts))
        if self.ngrams is None:
            return words
        sizes = (
            range(1, min(self.ngrams, len(words)) + 1)
            if isinstance(self.ngrams, int)
            else self.ngrams
        )
        return [" ".join(words[i : i + n]) for n in sizes for i in range(len(words) - n + 1)]

    def call(self, inputs: Any) -> Any:
        are_ids = self.output_mode == "int"
        width = self.output_sequence_length if are_ids else self._width

        def encode(texts: Any) -> Any:
            rows = [list(map(self._id, self._tokens(text))) for text in texts.flat]
            if are_ids:
                table = pad_sequences(rows, width, "int64", "post", "post")
            else:
                table = _counted(rows, width or 0, self.output_mode)
                table[:, : self.vocabulary_size()] *= (
                    1 if self.idf_weights is None else self.idf_weights
                )
            return table if texts.ndim else table[0]

        dtype = floatx() if self.output_mode == "tf_idf" else "int64"
        return _on_host(self, encode, self._standardized(inputs), (*inputs.shape[:1], width), dtype)
