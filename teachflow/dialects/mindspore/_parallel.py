"""The auto-parallel context, through which a program asks to train on several processes."""

from typing import Any

from teachflow.core.arguments import one_of
from teachflow.core.errors import UsageError, WrongTypeError, suggestion
from teachflow.core.session import on_reset
from teachflow.training import parallel


class ParallelMode:
    """teachflow has the first two. The others split one model between the processes."""

    STAND_ALONE = "stand_alone"
    DATA_PARALLEL = "data_parallel"
    HYBRID_PARALLEL = "hybrid_parallel"
    SEMI_AUTO_PARALLEL = "semi_auto_parallel"
    AUTO_PARALLEL = "auto_parallel"


_SPLITTING = ("hybrid_parallel", "semi_auto_parallel", "auto_parallel")
_DEFAULTS: dict[str, Any] = {
    "parallel_mode": ParallelMode.STAND_ALONE,
    "gradients_mean": False,
    "parameter_broadcast": False,
    "all_reduce_fusion_config": [],  # a hint: which gradients travel together
}
_OF_THE_JOB = {"device_num": parallel.size, "global_rank": parallel.rank}
_options = dict(_DEFAULTS)


def set_auto_parallel_context(**options: Any) -> None:
    """Set any of these. If one is refused, none changes.

    parallel_mode             STAND_ALONE, or DATA_PARALLEL to add up the ranks' gradients
    gradients_mean            divide that sum by the number of ranks
    parameter_broadcast       before the first step, give every rank the weights of rank 0
    device_num, global_rank   only checked, since mpiexec decides them
    """
    for key, value in options.items():
        now = get_auto_parallel_context(key)
        if type(value) is not type(now):
            raise WrongTypeError(f"{key} takes a value such as {now!r}, not {value!r:.40}.")
        if key in _OF_THE_JOB and value != now:
            raise UsageError(
                f"{key} is {value}, but in this job it is {now}.",
                "Leave it out. The -n of `mpiexec -n 2 teachflow run train.py` sets the number.",
            )
    mode = options.get("parallel_mode", ParallelMode.STAND_ALONE)
    if mode in _SPLITTING:
        raise UsageError(
            f"{mode.upper()} splits a model between processes, which teachflow does not do.",
            "Use ParallelMode.DATA_PARALLEL: each has the whole model, and a part of the data.",
        )
    one_of("parallel_mode", mode, [ParallelMode.STAND_ALONE, ParallelMode.DATA_PARALLEL])
    _options.update(options)


def get_auto_parallel_context(attr_key: str) -> Any:
    known = [*_DEFAULTS, *_OF_THE_JOB]
    if attr_key not in known:
        raise UsageError(
            f"teachflow's auto-parallel context has no option {attr_key!r:.60}.",
            suggestion(str(attr_key), known) or f"It has: {', '.join(known)}.",
        )
    return _OF_THE_JOB[attr_key]() if attr_key in _OF_THE_JOB else _options[attr_key]


def reset_auto_parallel_context() -> None:
    _options.update(_DEFAULTS)


def is_data_parallel() -> bool:
    return bool(_options["parallel_mode"] == ParallelMode.DATA_PARALLEL)


on_reset.append(reset_auto_parallel_context)
