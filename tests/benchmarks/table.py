"""Print teachflow's time for a training step over Paddle's and PyTorch's, taking turns.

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
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
# The most that teachflow's time should be, over Paddle's and over PyTorch's.
TARGETS = {"linear": (0.5, 0.3), "mlp": (0.6, 0.7), "lenet": (0.8, 1.0), "gru_lm": (0.5, 1.0)}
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
    return f"{value:.2f} ({'≤' if value <= target else 'misses'} {target})"


def both_have_a_gpu(torch):
    try:
        flow.CUDAPlace(0)
    except flow.TeachflowError:
        return False
    question = "import torch; raise SystemExit(not torch.cuda.is_available())"
    return subprocess.run([*torch, "-c", question], check=False).returncode == 0


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("paddle", help="a Python that has PaddlePaddle 1.8.5")
    parser.add_argument("torch", help="a Python that has PyTorch")
    parser.add_argument("--turns", type=int, default=5, help="how often each runs (default 5)")
    parser.add_argument("--cpu-time", action="store_true", help="steadier on a busy machine")
    options = parser.parse_args()
    if options.turns < 1:
        parser.error("--turns must be 1 or more")
    ours, torch = (TEACHFLOW, "on_fluid.py"), ([options.torch], "on_torch.py")
    paddle = [options.paddle], "on_fluid.py"
    clock = {"BENCHMARK_CPU_TIME": "1"} if options.cpu_time else {}
    gpu = both_have_a_gpu([options.torch])

    def gpu_cell(workload):
        if not gpu:
            return ABSENT
        times = milliseconds([ours, torch], workload, options.turns, BENCHMARK_ON_GPU="1")
        return f"{ratio(*times)} ({median(times[0]):.3g} ms / {median(times[1]):.3g} ms)"

    titles = ["teachflow, ms", "Paddle, ms", "PyTorch, ms", "over Paddle", "over PyTorch"]
    print_row("workload", *titles, "on a GPU, over PyTorch")
    print_row(*["---"] * 7)
    for workload, targets in TARGETS.items():
        mine, *peers = milliseconds([ours, paddle, torch], workload, options.turns, **clock)
        medians = [f"{median(times):.3g}" for times in (mine, *peers)]
        ratios = [ratio(mine, times, target) for times, target in zip(peers, targets)]
        print_row(workload, *medians, *ratios, gpu_cell(workload))
    print_row(GPU_ONLY, *[ABSENT] * 5, gpu_cell(GPU_ONLY))

    mine, theirs = (run(python, "peak_memory.py", HERE / file) for python, file in (ours, torch))
    print(
        f"\nLeNet's peak memory beyond the imports: {mine:.0f} MB / PyTorch's {theirs:.0f} MB = "
        + ratio([mine], [theirs], MEMORY_TARGET)
    )


if __name__ == "__main__":
    main()
