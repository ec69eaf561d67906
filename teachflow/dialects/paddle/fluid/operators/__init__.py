"""What each Fluid operator computes, in core ops. Start with `table.py`."""

from teachflow.dialects.paddle.fluid.operators import (  # noqa: F401
    activations,
    arithmetic,
    classification,
    creation,
    normalization,
    pictures,
    sequences,
    stepping,
    tensors,
    training_modes,
)
