"""Fluid's profiler, which prints what `teachflow.profile` measures. It writes no timeline file."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from teachflow.core.arguments import one_of
from teachflow.core.session import on_reset
from teachflow.dialects.paddle._names import publish
from teachflow.watching.profiling import Profile

__all__ = ["profiler", "reset_profiler", "start_profiler", "stop_profiler"]

_running: list[Profile] = []
_ORDERS: dict[str, Any] = {
    "total": lambda cost: -cost.seconds,
    "calls": lambda cost: -cost.calls,
    "ave": lambda cost: -cost.seconds / cost.calls,
}


def start_profiler(state: str, tracer_option: str = "Default") -> None:
    one_of("state", state, ["CPU", "GPU", "All"])
    _running[:] = _running or [Profile().__enter__()]


def reset_profiler() -> None:
    """Forget what has been measured so far."""
    if _stopped():
        start_profiler("All")


def stop_profiler(sorted_key: str | None = None, profile_path: Any = None) -> None:
    if profile := _stopped():
        print(f"{'Event':<36}{'Calls':>8}{'Total (ms)':>14}{'Ave. (ms)':>14}")
        for cost in sorted(profile.costs, key=_order(sorted_key)):
            total = 1000 * cost.seconds
            print(f"{cost.op:<36}{cost.calls:>8}{total:>14.3f}{total / cost.calls:>14.3f}")


@contextmanager
def profiler(
    state: str, sorted_key: Any = None, profile_path: Any = None, tracer_option: str = "Default"
) -> Iterator[None]:
    """Print each operator's calls and time at the end of the block."""
    _order(sorted_key)
    start_profiler(state)
    try:
        yield
    finally:
        stop_profiler(sorted_key)


def _order(key: str | None) -> Any:
    return _ORDERS[one_of("sorted_key", "total" if key in (None, "default") else key, _ORDERS)]


def _stopped() -> Profile | None:
    if not _running:
        return None
    _running[0].__exit__()
    return _running.pop()


on_reset.append(_stopped)
publish(globals())
