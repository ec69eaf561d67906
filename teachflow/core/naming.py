"""Lets a value go by the user's own variable, as after `loss = ops.mean(errors)`.

An op runs before its result is assigned. So at each op, the bytecode says which variables the
running statements will assign next, and at the next op we look at what those now hold. The bytecode
only says where to look: a value gets a name only if that variable really holds it.
"""

import dis
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from functools import cache
from inspect import CO_OPTIMIZED
from types import CodeType, FrameType
from typing import Any

from teachflow.core.source import OUR_PACKAGES, is_installed, is_ours

SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉"
_AS_SUBSCRIPTS = str.maketrans("0123456789", SUBSCRIPTS)
_STORES = ("STORE_NAME", "STORE_FAST", "STORE_GLOBAL", "STORE_DEREF")
_BETWEEN_STORES = ("UNPACK_", "COPY", "SWAP", "EXTENDED_ARG")
_CODES_REMEMBERED = 256
_read: dict[int, tuple[CodeType, dict[int, tuple[str, ...]]]] = {}


class Nameable:
    """Feeds, fetches and files know it by its `name`. Views and errors show its `label`."""

    name: str
    alias = ""  # the user's variable
    is_named = False  # whether its name was chosen, and so takes no alias

    @property
    def label(self) -> str:
        return self.alias or self.name

    def go_by(self, alias: str) -> None:
        self.alias = alias


class Labels(Counter[str]):
    """Those in use in one Program, or in one run of a recording."""

    def give(self, thing: Nameable, variable: str) -> None:
        """The second value of `h` is `h₂`."""
        if thing.alias or thing.is_named or not variable:
            return
        alias = variable = variable.rstrip(SUBSCRIPTS)
        while alias in self:
            self[variable] += 1
            alias = variable + str(self[variable]).translate(_AS_SUBSCRIPTS)
        self[alias] = 1
        thing.go_by(alias)


class _Expected(threading.local):
    """The variables that are about to be assigned, each with the id of what it held before."""

    variables: tuple[tuple[FrameType, str, int], ...] = ()
    labels: Labels | None = None


_expected = _Expected()


def expect_assignment(labels: Labels) -> None:
    """Something has been made. If it is assigned, it is to have one of these labels."""
    _expected.labels = labels
    # Outermost first: after `hidden = dense(x)` it is `hidden`, whatever `dense` has called it.
    _expected.variables = tuple(
        (frame, name, id(_value(frame, name)))
        for frame in reversed([*_users_frames()])
        for name in _assignments(frame.f_code).get(frame.f_lasti, ())
    )


def name_assigned() -> None:
    """Name what has been assigned since the latest op."""
    for frame, name, before in _expected.variables:
        value, labels = _value(frame, name), _expected.labels
        if id(value) != before and labels is not None and (thing := _inside(value)) is not None:
            labels.give(thing, name)


def finish_naming() -> None:
    """The same for the last time, since a frame that is held keeps all its variables alive."""
    name_assigned()
    _expected.variables, _expected.labels = (), None


def name_like(value: object, old: Nameable) -> None:
    """The latest op has made this value by doing again what made `old`."""
    if _expected.labels is None or (new := _inside(value)) is None:
        return
    if old.is_named:
        new.alias = new.alias or old.label
    else:
        _expected.labels.give(new, old.alias)


def variable_holding(thing: object, outermost: bool = False) -> str:
    """Looks only at the names that the user's running code mentions, and calls none of theirs.

    That is the innermost function, or else the `outermost` that has a name for the thing.
    """
    frames = [*_users_frames()]
    for frame in reversed(frames) if outermost else frames[:1]:
        code, local = frame.f_code, _locals(frame)
        for name in (*code.co_varnames, *code.co_cellvars, *code.co_freevars, *code.co_names):
            value = local[name] if name in local else frame.f_globals.get(name)
            if name[0] != "_" and _holds(value, thing):
                return name
    return ""


def label_now(thing: Nameable) -> str:
    """For a message. An eager value that no view has seen has no label, but may have a variable."""
    name_assigned()
    owner = getattr(thing, "variable", None)
    owner = thing if owner is None else owner
    return thing.label if owner.is_named or owner.alias else variable_holding(owner) or thing.label


def _users_frames() -> Iterator[FrameType]:
    """Innermost first. That one may be a library's, but those further out, as IPython's, not."""
    frame: FrameType | None = sys._getframe(1)
    is_first = True
    while frame:
        if not is_ours(frame) and (is_first or not _is_installed(frame.f_code.co_filename)):
            is_first = False
            yield frame
        frame = frame.f_back


_is_installed = cache(is_installed)


def _locals(frame: FrameType) -> Any:
    """Before Python 3.13, asking leaves a function with a copy that keeps deleted values alive."""
    local, code = frame.f_locals, frame.f_code
    # A fourth reference is the user's own `locals()`, or a debugger's.
    if not code.co_flags & CO_OPTIMIZED or type(local) is not dict or sys.getrefcount(local) > 3:
        return local
    names = *code.co_varnames, *code.co_cellvars, *code.co_freevars
    return {name: local.pop(name) for name in names if name in local}


def _value(frame: FrameType, name: str) -> Any:
    local = _locals(frame)
    return local[name] if name in local else frame.f_globals.get(name)


def _holds(value: object, thing: object) -> bool:
    inside = _inside(value)
    if value is thing or inside is None:
        return value is thing
    # A variable of Fluid's holds its present value, or in a Program the tensor named after it.
    held = inside is getattr(thing, "namesake", None) or getattr(inside, "value", None) is thing
    return inside is thing or held


def _inside(value: object) -> Nameable | None:
    """A dialect's tensor or variable keeps the core's in one of these attributes."""
    if str(type(value).__module__).partition(".")[0] not in OUR_PACKAGES:
        return None
    kept = getattr(value, "__dict__", {})
    found = value, kept.get("_cell"), kept.get("_variable"), kept.get("_core")
    return next((x for x in found if isinstance(x, Nameable)), None)


def _assignments(code: CodeType) -> dict[int, tuple[str, ...]]:
    """Remembered by id, since the hash of a script's code takes longer than an op."""
    if (known := _read.get(id(code))) is None:
        if len(_read) >= _CODES_REMEMBERED:
            _read.clear()
        known = _read[id(code)] = code, _assigned_next(code)  # held, so that its id is unique
    return known[1]


def _assigned_next(code: CodeType) -> dict[int, tuple[str, ...]]:
    """For each offset in the bytecode, the targets of the assignment that comes next."""
    found: dict[int, tuple[str, ...]] = {}
    names: tuple[str, ...] = ()
    end, is_storing = len(code.co_code), False
    for instruction in reversed([*dis.get_instructions(code)]):
        kind, target = instruction.opname, instruction.argval
        if kind.startswith(_STORES):
            # From Python 3.13 one instruction may store twice, or store and then load.
            targets = (target,) if isinstance(target, str) else target[: kind.count("STORE")]
            # `_` is for what is not wanted, and the rewriter's own names start with it too.
            names = (*(x for x in targets if x[0] != "_"), *(names if is_storing else ()))
            is_storing = True
        elif not kind.startswith(_BETWEEN_STORES):
            is_storing = False
        found.update(dict.fromkeys(range(instruction.offset, end, 2), names))
        end = instruction.offset
    return found
