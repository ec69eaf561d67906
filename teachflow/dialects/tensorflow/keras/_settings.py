"""How a Keras object takes its settings, and how it becomes plain data and is made from that.

One of our classes lists its settings as annotated attributes, in the order of its arguments.
Those after `_: KW_ONLY` are taken only by name, since Keras has others in their places.
Plain data names a class or a function. The name is looked up in tables, and is never imported.
"""

import inspect
import re
from collections import ChainMap, Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from itertools import takewhile
from typing import Any, ClassVar, Self

import numpy as np

from teachflow.core.arguments import brief
from teachflow.core.errors import UsageError, WrongTypeError, suggestion
from teachflow.core.journal import name_counters
from teachflow.core.mode import Stack
from teachflow.core.session import on_reset
from teachflow.dialects.surface import note_quirk
from teachflow.dialects.tensorflow._names import publish, real_names
from teachflow.dialects.tensorflow._shapes import TensorShape
from teachflow.dialects.tensorflow._tensor import TensorLike
from teachflow.dialects.tensorflow.dtypes import DType, as_dtype
from teachflow.nn.instances import is_ours

REQUIRED = inspect.Parameter.empty
# Settings of the real Keras that teachflow has only at their defaults. None is always accepted.
_OFF = """amsgrad antialias crop_to_aspect_ratio gradient_accumulation_steps
    class_id idf_weights input_axes label_weights lora_alpha lora_rank loss_scale_factor mask
    multi_label num_labels optional output_axes output_padding pad_to_aspect_ratio
    quantization_config ragged renorm renorm_clipping rms_scaling salt sliding_window sparse
    time_major top_k use_ema use_gate zca_whitening"""
_ONLY: dict[str, Any] = dict.fromkeys(_OFF.split(), False) | {
    "data_format": "channels_last", "encoding": "utf-8", "oov_method": "floormod",
    "attention_axes": 1, "label_smoothing": 0.0, "score_mode": "dot", "vocabulary_dtype": "int64",
    "summation_method": "interpolation", "fill_mode": "constant", "fill_value": 0.0,
    "ignore_class": None,
}  # fmt: skip
_HINTS = {
    "use_cudnn", "unroll", "implementation", "synchronized", "renorm_momentum", "flash_attention",
    "ema_momentum", "ema_overwrite_frequency", "jit_compile", "vocabulary_size",
}  # fmt: skip
_KERAS_2 = {"lr": "learning_rate", "alpha": "negative_slope", "l": "l2"}

families: dict[str, dict[str, Any]] = {}  # such as "losses", with all that the module has
registered: dict[str, Any] = {}  # by register_keras_serializable
_custom: Stack[Mapping[str, Any]] = Stack("custom_objects")
# Two models inside one may share a layer. While one is saved, the layers' numbers by their ids,
# and while it is loaded, the layers by their numbers.
numbered: Stack[dict[int, int]] = Stack("numbered_layers")
revived: Stack[dict[int, Any]] = Stack("revived_layers")
_counts: Counter[str] = Counter()
name_counters.append(lambda: _counts)
forget_names = _counts.clear
on_reset.append(forget_names)


def snake_case(name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])", "_", name).lower()


def auto_name(kind: str) -> str:
    """dense, then dense_1, dense_2..."""
    stem = snake_case(kind)
    _counts[stem] += 1
    return stem if _counts[stem] == 1 else f"{stem}_{_counts[stem] - 1}"


class Configurable:
    _settings: ClassVar[dict[str, Any]] = {}  # each with its default
    _by_position: ClassVar[list[str]] = []
    _without: ClassVar[tuple[str, ...]] = ()  # those of its bases' that it lacks
    _arguments: tuple[Any, Any]  # that it was made with

    def __init_subclass__(cls) -> None:
        if is_ours(cls):
            names = [n for base in cls.__mro__ for n in inspect.get_annotations(base)]
            cls._settings = {
                n: getattr(cls, n, REQUIRED) for n in names if n[0] != "_" and n not in cls._without
            }
            first = set(takewhile("_".__ne__, names))
            cls._by_position = [n for n in cls._settings if n in first]
            listed = [n if x is REQUIRED else f"{n}={x!r}" for n, x in cls._settings.items()]
            if "_" in names:
                listed.insert(len(cls._by_position), "*")
            cls.__doc__ = f"{cls.__name__}({', '.join(listed)})\n\n{cls.__doc__ or ''}"

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self._arguments = args, kwargs
        return self

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        title, given = type(self).__name__, dict(zip(self._by_position, args))
        takes = f"In teachflow it takes: {', '.join(self._settings) or 'no arguments'}."
        if len(args) > len(given):
            problem = f"{title} takes {len(given)} arguments by position, but got {len(args)}."
            raise WrongTypeError(problem, f"Give the others by name. {takes}")
        if twice := given.keys() & kwargs.keys():
            raise WrongTypeError(f"{title} got {min(twice)!r} twice.", takes)
        for name, value in kwargs.items():
            if name in self._settings or _KERAS_2.get(name) in self._settings:
                given[name if name in self._settings else _KERAS_2[name]] = value
            elif name in _ONLY and not _is_default(value, _ONLY[name]):
                raise UsageError(f"teachflow's {title} does not support {name}.", "Leave it out.")
            elif name == "decay" and "learning_rate" in self._settings:
                note_quirk("Keras 3 ignores decay=. Use keras.optimizers.schedules instead.")
            elif name not in _ONLY and name not in _HINTS:
                fix = suggestion(name, self._settings) or takes
                raise WrongTypeError(f"{title} has no argument {name!r}.", fix)
        for name, value in (self._settings | given).items():
            if value is REQUIRED:
                raise WrongTypeError(f"{title} needs its argument {name!r}.", takes)
            family = name.rpartition("_")[2] + "s"  # a `bias_initializer` is of the initializers
            is_named = family in ("activations", "initializers", "regularizers", "constraints")
            setattr(self, name, families[family]["get"](value) if is_named else value)
        self._set_up()

    def _set_up(self) -> None:
        """Check the settings, and make what follows from them."""

    def get_config(self) -> dict[str, Any]:
        """The arguments that would make another like it, as plain data."""
        config, kind = self._own_config(), type(self)
        if not is_ours(kind.__init__) and is_ours(kind.get_config):  # so take what it was given
            takes = inspect.getfullargspec(inspect.unwrap(kind.__init__))
            shared = {
                name: config[name]
                for name in ("name", "trainable")
                if takes.varkw and name in config
            }
            config = shared | dict(zip(takes.args[1:], self._arguments[0])) | self._arguments[1]
        return {name: serialize(value) for name, value in config.items()}

    def _own_config(self) -> dict[str, Any]:
        return {name: vars(self).get(name) for name in self._settings}

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Self:
        return cls(**config)


def _is_default(value: Any, default: Any) -> bool:
    if value is None or default is False:
        return value is None or value is False  # and not 0, as in output_padding=0
    return bool(np.ravel(value).tolist() == [default])


def serialize(thing: Any) -> Any:
    """As the plain data that Keras writes into config.json."""
    if isinstance(thing, dict):
        return {key: serialize(value) for key, value in thing.items()}
    if isinstance(thing, list | tuple | TensorShape):
        return (list if isinstance(thing, list) else tuple)(map(serialize, thing))
    if isinstance(thing, np.ndarray | np.generic | TensorLike):
        return serialize(np.asarray(thing).tolist())
    if isinstance(thing, DType | bytes):
        return thing.name if isinstance(thing, DType) else thing.decode()
    if thing is None or isinstance(thing, str | int | float):
        return thing
    has_config = hasattr(type(thing), "get_config")
    kind = type(thing) if has_config else thing
    name = getattr(kind, "__name__", type(kind).__name__)
    family = next((key for key, names in families.items() if names.get(name) is kind), None)
    if family and not has_config:
        return name
    alias = next((key for key, value in registered.items() if value is kind), name)
    data: dict[str, Any] = {
        "module": f"keras.{family}" if family else getattr(kind, "__module__", None),
        "class_name": name if has_config else "function",
        "config": serialize(thing.get_config()) if has_config else alias,
        "registered_name": None if family else alias,
    }
    if numbered.get() and getattr(thing, "weights", None):
        numbers = numbered.get()[-1]
        data["shared_object_id"] = numbers.setdefault(id(thing), len(numbers) + 1)
    return data | serialize(thing._more_config()) if hasattr(thing, "_more_config") else data


def find(identifier: Any, *searched: str) -> Any:
    """The object for a name, a class or plain data, from these families. Any other stays."""
    if isinstance(identifier, dict):
        name, config = identifier.get("class_name"), identifier.get("config", {})
        if name == "__lambda__" or (name, config) == ("function", "<lambda>"):
            raise UsageError(
                "The model has a lambda in it, and teachflow runs no code from a file.",
                "Make the model in your program, and then call model.load_weights on this file.",
            )
        if name == "function":
            return _named([identifier.get("registered_name"), config], searched)
        kind = _named([identifier.get("registered_name"), name], searched)
        if not hasattr(kind, "from_config"):
            raise UsageError(f"{brief(name)} is no class that can be made from a config.")
        number = identifier.get("shared_object_id") if hasattr(kind, "add_loss") else None
        made: dict[Any, Any] = revived.innermost({}) if number else {}
        if number not in made:
            made[number] = kind.from_config(config)
        return made[number]
    thing = _named([identifier], searched) if isinstance(identifier, str) else identifier
    if thing is not None and not callable(thing) and not isinstance(thing, Configurable):
        raise WrongTypeError(f"{brief(thing)} is none of Keras's {searched[0]}.", "Give its name.")
    return thing() if isinstance(thing, type) else thing


def _named(names: list[Any], searched: tuple[str, ...]) -> Any:
    custom = ChainMap(*map(dict, reversed(_custom.get())), registered)
    tables = [custom, *(families[family] for family in searched)]
    tables += [_in_lower_case(family) for family in searched]
    name = str(names[-1])
    for table in tables:
        for key in (*names, name.lower().replace("_", "")) if table is not custom else names:
            if key in table and key not in ("get", "serialize", "deserialize"):
                return table[key]
    if name in real_names(f"tensorflow.keras.{searched[0]}"):
        raise UsageError(f"Keras has {name!r} among its {searched[0]}, but teachflow does not.")
    raise UsageError(
        f"There is no {brief(name)} among Keras's {searched[0]}.",
        suggestion(name, families[searched[0]])
        or f"If it is your own, load with custom_objects={{{brief(name)}: ...}}.",
    )


@cache
def _in_lower_case(family: str) -> dict[str, Any]:
    return {name.lower(): thing for name, thing in families[family].items()}


@contextmanager
def custom_object_scope(custom_objects: Mapping[str, Any] | None) -> Iterator[None]:
    """Inside, these names stand for your own classes and functions."""
    with _custom.pushed(custom_objects or {}):
        yield


def publish_family(namespace: dict[str, Any], *others: str) -> None:
    """Publish a module whose things have names, with the `get` that finds them."""
    family = namespace["__name__"].partition(".keras.")[2]

    def get(identifier: Any) -> Any:
        return find(identifier, family, *others)

    def deserialize(config: Any, custom_objects: Any = None) -> Any:
        with custom_object_scope(custom_objects):
            return get(config)

    for name, function in {"get": get, "serialize": serialize, "deserialize": deserialize}.items():
        namespace.setdefault(name, function)
    publish_real(namespace)
    families[family] = {name: namespace[name] for name in namespace["__all__"]}


def publish_real(namespace: dict[str, Any]) -> None:
    """Publish all that a module holds under one of the real module's names."""
    real = real_names(namespace["__name__"].removeprefix("teachflow.dialects."))
    namespace["__all__"] = [name for name in real if name in namespace]
    publish(namespace)


def dtype_name(dtype: Any) -> str:
    """Keras names a dtype by a string. A file may have a policy in its place."""
    return as_dtype(dtype["config"]["name"] if isinstance(dtype, dict) else dtype).name
