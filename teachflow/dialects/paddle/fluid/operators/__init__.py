"""What does each Fluid operator compute? One table says, in core ops. See `table.py`."""

from teachflow.dialects.paddle.fluid.operators import (  # noqa: F401
    arithmetic,
    classification,
    creation,
    pictures,
    sequences,
    tensors,
    training_modes,
)
