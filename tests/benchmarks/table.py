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
OURS = {
    "Fluid": (TEACHFLOW, "on_fluid.py"),
    "Eager": (["env", "JIT=", *TEACHFLOW], "on_core.py"),
    "`jit`": (["env", "JIT=1", *TEACHFLOW], "on_core.py"),
}
WORKLOADS = ["linear", "mlp", "lenet", "gru_lm", "transformer"]
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
# For each pair, the most that the first's time should be over the second's, on each workload.
ONE_THREAD_TARGETS = {
    ("Fluid", "Paddle"): [0.5, 0.6, 0.8, 0.5, None],
    ("Fluid", "PyTorch"): [0.3, 0.7, 1.0, 1.0, None],
    ("Eager", "PyTorch"): [0.8, 0.7, 1.0, 1.0, 1.3],
    ("`jit`", "PyTorch"): [0.25, 0.55, 0.7, 0.8, 1.0],
}
DEFAULT_THREADS_TARGETS = {pair: [None] * len(WORKLOADS) for pair in ONE_THREAD_TARGETS}
DEFAULT_THREADS_TARGETS["`jit`", "PyTorch"] = [None, 0.65, 0.9, 0.9, 1.2]
MEMORY_TARGET = 2.0


def run(python, script, *arguments, **settings):
    """What the script's last line says. It has the default threads, unless `settings` differ."""
    command = [*python, str(HERE / script), *map(str, arguments)]
    environment = {k: v for k, v in os.environ.items() if k not in ONE_THREAD} | settings
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
    return json.loads(done.stdout.splitlines()[-1])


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


def print_table(title, contestants, workloads, targets, turns, **settings):
    """The contestants take turns, each with all the workloads in one fresh process."""
    rounds = [
        {name: run(*command, *workloads, **settings) for name, command in contestants.items()}
        for _ in range(turns)
    ]
    titles = [f"{name}, ms" for name in contestants] + [f"{a} over {b}" for a, b in targets]
    print(f"### {title}\n")
    print_row("Workload", *titles)
    print_row(*["---"] * (1 + len(titles)))
    for row, workload in enumerate(workloads):
        times = {name: [turn[name][workload] for turn in rounds] for name in contestants}
        ratios = [ratio(times[a], times[b], most[row]) for (a, b), most in targets.items()]
        print_row(workload, *(f"{median(each):.3g}" for each in times.values()), *ratios)
    print(flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("paddle", help="a Python that has PaddlePaddle 1.8.5")
    parser.add_argument("torch", help="a Python that has PyTorch")
    parser.add_argument("--tensorflow", help="a Python that has it, for that dialect's figures too")
    parser.add_argument("--turns", type=int, default=3, help="how often each runs (default 3)")
    parser.add_argument(
        "--cpu-time", action="store_true", help="for a busy machine: one thread only"
    )
    options = parser.parse_args()
    if options.turns < 1:
        parser.error("--turns must be 1 or more")
    peers = {"Paddle": ([options.paddle], "on_fluid.py")}
    peers["PyTorch"] = [options.torch], "on_torch.py"
    clock = {"BENCHMARK_CPU_TIME": "1"} if options.cpu_time else {}
    everyone, turns = OURS | peers, options.turns
    two = {name: everyone[name] for name in ("Fluid", "PyTorch")}

    print_table("One thread", everyone, WORKLOADS, ONE_THREAD_TARGETS, turns, **ONE_THREAD, **clock)
    if not options.cpu_time:  # which would also count the threads that wait
        print_table("Default threads", everyone, WORKLOADS, DEFAULT_THREADS_TARGETS, turns)
    if both_have_a_gpu([options.torch]):
        workloads = [*WORKLOADS, "convnet"]
        targets = {tuple(two): [None] * len(workloads)}
        print_table("On a GPU", two, workloads, targets, turns, BENCHMARK_ON_GPU="1")
    mine, theirs = (
        run(python, "peak_memory.py", HERE / file, **ONE_THREAD) for python, file in two.values()
    )
    print(
        f"LeNet's peak memory beyond the imports: {mine:.0f} MB / PyTorch's {theirs:.0f} MB = "
        + ratio([mine], [theirs], MEMORY_TARGET),
        flush=True,
    )
    for script in ["eager_tensorflow.py", "pipeline.py"] if options.tensorflow else []:
        subprocess.run([sys.executable, HERE / script, options.tensorflow], check=True)
    subprocess.run([sys.executable, HERE / "import_time.py"], check=True)


if __name__ == "__main__":
    main()
