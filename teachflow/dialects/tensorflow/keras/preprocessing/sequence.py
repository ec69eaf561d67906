"""`keras.preprocessing.sequence`."""

from typing import Any

import numpy as np

from teachflow.core.arguments import one_of
from teachflow.core.errors import WrongTypeError
from teachflow.dialects.tensorflow.keras._settings import publish_real


def pad_sequences(
    sequences: Any,
    maxlen: int | None = None,
    dtype: Any = "int32",
    padding: str = "pre",
    truncating: str = "pre",
    value: Any = 0.0,
) -> Any:
    """One array of sequences that were padded, or cut, at the start or at the end."""
    one_of("padding", padding, ["pre", "post"]), one_of("truncating", truncating, ["pre", "post"])
    if not all(hasattr(row, "__len__") for row in sequences):
        raise WrongTypeError("pad_sequences takes a list of sequences.", "For one, write [ids].")
    length = max(map(len, sequences), default=0) if maxlen is None else maxlen
    item = next((np.shape(row)[1:] for row in sequences if len(row)), ())
    table = np.full((len(sequences), length, *item), value, dtype)
    for row, sequence in zip(table, sequences):
        if count := min(len(sequence), length):
            kept = sequence[-count:] if truncating == "pre" else sequence[:count]
            row[slice(-count, None) if padding == "pre" else slice(count)] = kept
    return table


publish_real(globals())
