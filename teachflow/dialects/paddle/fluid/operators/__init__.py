"""What each Fluid operator computes, in core ops. Start with `table.py`."""

from teachflow.dialects.paddle.fluid.operators import (  # noqa: F401
    arithmetic,
    classification,
    creation,
    pictures,
    sequences,
    tensors,
    training_modes,
)
