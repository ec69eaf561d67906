"""Print the tables of docs/performance.md: teachflow's time for a training step over its peers'.

python tests/benchmarks/table.py PYTHON_THAT_HAS_PADDLE PYTHON_THAT_HAS_TORCH
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median

import teachflow as flow

HERE = Path(__file__).parent
TEACHFLOW = [sys.executable, "-m", "teachflow", "run"]
FLUID = TEACHFLOW, "on_fluid.py"
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
# The most that teachflow's time should be: eager, over PyTorch's; in Fluid, over Paddle's too.
EAGER_TARGETS = {"linear": 0.8, "mlp": 0.7, "lenet": 1.0, "gru_lm": 1.0, "transformer": 1.3}
FLUID_TARGETS = {
    "linear": (0.5, 0.3), "mlp": (0.6, 0.7), "lenet": (0.8, 1.0), "gru_lm": (0.5, 1.0)
}  # fmt: skip
MEMORY_TARGET = 2.0
GPU_ONLY = "convnet"
ABSENT = "–"


def run(python, script, *arguments, **settings):
    """What the script's last line says."""
    command = [*python, str(HERE / script), *map(str, arguments)]
    environment = os.environ | ONE_THREAD | settings
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
    return json.loads(done.stdout.splitlines()[-1])


def milliseconds(contestants, workload, turns, **settings):
    """For each contestant, its time in every turn."""
    rounds = [
        [run(python, script, workload, **settings)[workload] for python, script in contestants]
        for _ in range(turns)
    ]
    return list(zip(*rounds))


def ratio(ours, theirs, target=None):
    """Each turn has a ratio of its own, so a machine that changes pace affects both sides."""
    value = median(a / b for a, b in zip(ours, theirs))
    if target is None:
        return f"{value:.2f}"
    return f"{value:.2f} (≤ {target})" if value <= target else f"**{value:.2f} (misses {target})**"


def both_have_a_gpu(torch):
    try:
        flow.CUDAPlace(0)
    except flow.TeachflowError:
        return False
    question = "import torch; raise SystemExit(not torch.cuda.is_available())"
    return subprocess.run([*torch, "-c", question], check=False).returncode == 0


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def print_head(*titles):
    print_row(*titles)
    print_row(*["---"] * len(titles))


def medians(*times):
    return [f"{median(each):.3g}" for each in times]


def eager_table(torch, turns, clock):
    eager, jitted = (TEACHFLOW, "on_core.py"), (["env", "JIT=1", *TEACHFLOW], "on_core.py")
    titles = "Eager, ms", "`jit`, ms", "PyTorch, ms", "Eager over PyTorch", "`jit` over PyTorch"
    print_head("Workload", *titles)
    for workload, target in EAGER_TARGETS.items():
        mine, traced, theirs = milliseconds([eager, jitted, torch], workload, turns, **clock)
        ratios = ratio(mine, theirs, target), ratio(traced, theirs)
        print_row(workload, *medians(mine, traced, theirs), *ratios)


def fluid_table(paddle, torch, turns, clock):
    gpu = both_have_a_gpu(torch[0])

    def gpu_cell(workload):
        if not gpu:
            return ABSENT
        times = milliseconds([FLUID, torch], workload, turns, BENCHMARK_ON_GPU="1")
        return "{} ({} ms / {} ms)".format(ratio(*times), *medians(*times))

    titles = "teachflow, ms", "Paddle, ms", "PyTorch, ms", "Over Paddle", "Over PyTorch"
    print_head("Workload", *titles, "On a GPU, over PyTorch")
    for workload, targets in FLUID_TARGETS.items():
        mine, *peers = milliseconds([FLUID, paddle, torch], workload, turns, **clock)
        ratios = [ratio(mine, times, target) for times, target in zip(peers, targets)]
        print_row(workload, *medians(mine, *peers), *ratios, gpu_cell(workload))
    print_row(GPU_ONLY, *[ABSENT] * 5, gpu_cell(GPU_ONLY))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("paddle", help="a Python that has PaddlePaddle 1.8.5")
    parser.add_argument("torch", help="a Python that has PyTorch")
    parser.add_argument("--tensorflow", help="a Python that has it, for that dialect's figures too")
    parser.add_argument("--turns", type=int, default=5, help="how often each runs (default 5)")
    parser.add_argument("--cpu-time", action="store_true", help="steadier on a busy machine")
    options = parser.parse_args()
    if options.turns < 1:
        parser.error("--turns must be 1 or more")
    paddle, torch = ([options.paddle], "on_fluid.py"), ([options.torch], "on_torch.py")
    clock = {"BENCHMARK_CPU_TIME": "1"} if options.cpu_time else {}

    eager_table(torch, options.turns, clock)
    print()
    fluid_table(paddle, torch, options.turns, clock)
    mine, theirs = (run(python, "peak_memory.py", HERE / file) for python, file in (FLUID, torch))
    print(
        f"\nLeNet's peak memory beyond the imports: {mine:.0f} MB / PyTorch's {theirs:.0f} MB = "
        + ratio([mine], [theirs], MEMORY_TARGET),
        flush=True,
    )
    for script in ["eager_tensorflow.py", "pipeline.py"] if options.tensorflow else []:
        subprocess.run([sys.executable, HERE / script, options.tensorflow], check=True)
    subprocess.run([sys.executable, HERE / "import_time.py"], check=True)


if __name__ == "__main__":
    main()
