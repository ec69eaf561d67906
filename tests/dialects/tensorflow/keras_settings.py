"""Under the real Keras, writes each class's order of arguments and the config that it saves."""

import inspect
import json
from operator import attrgetter
from pathlib import Path

import keras

FAMILIES = "layers losses metrics optimizers optimizers.schedules initializers regularizers"
NEEDED = dict.fromkeys(
    ["units", "filters", "kernel_size", "input_dim", "output_dim", "num_heads", "key_dim"], 2
)
NEEDED |= dict.fromkeys(["pool_size", "height", "width", "n", "decay_steps"], 2)
NEEDED |= dict.fromkeys(["rate", "stddev", "factor", "height_factor", "width_factor", "scale"], 0.1)
NEEDED |= dict.fromkeys(["initial_learning_rate", "decay_rate"], 0.1)


def described(kind):
    takes = [p for p in inspect.signature(kind).parameters.values() if p.kind == 1]
    try:
        config = kind(
            **{p.name: NEEDED[p.name] for p in takes if p.default is p.empty}
        ).get_config()
    except (KeyError, NotImplementedError, TypeError, ValueError):
        config = None
    return [p.name for p in takes], config and keras.saving.serialize_keras_object(config)


listed = Path(__file__).parents[3].joinpath("docs/names.md").read_text(encoding="utf-8")
rows = [
    f'"{family}.{name}": {json.dumps(described(kind))}'
    for family in FAMILIES.split()
    for name, kind in vars(attrgetter(family)(keras)).items()
    if isinstance(kind, type) and kind.__name__ == name and f"`{name}`" in listed
]
Path(__file__).with_suffix(".json").write_text("{\n" + ",\n".join(rows) + "\n}\n")
