"""How much faster do two ranks train LeNet than one? Each has one thread, so it needs two cores.

uv run python tests/benchmarks/two_ranks.py [--batch 64 256] [--turns 5] [--steps 40]

The batch is that of the whole job, so both do the same sums. The jobs take turns. Each times
`Model.train` by the wall clock, with its pipeline and its all-reduces, but not Python's start.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time

import numpy as np

from teachflow import ops, parallel
from teachflow.dialects import mindspore as ms
from teachflow.dialects.mindspore import nn

ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}


def lenet():
    return nn.SequentialCell(
        *(nn.Conv2d(1, 20, 5, pad_mode="valid"), nn.ReLU(), nn.MaxPool2d(2, 2)),
        *(nn.Conv2d(20, 50, 5, pad_mode="valid"), nn.ReLU(), nn.MaxPool2d(2, 2)),
        *(nn.Flatten(), nn.Dense(800, 10)),
    )


def be_a_rank(batch, steps):
    """Rank 0 prints the milliseconds of a step."""
    rank, size = parallel.rank(), parallel.size()
    if size > 1:  # one rank is timed without any of the parallel machinery
        ms.set_auto_parallel_context(parallel_mode="data_parallel", gradients_mean=True)
    ms.set_seed(0)
    dice, rows = np.random.default_rng(0), batch * steps
    columns = dice.random((rows, 1, 28, 28), "float32"), dice.integers(10, size=rows, dtype="int32")
    data = ms.dataset.NumpySlicesDataset(columns, num_shards=size, shard_id=rank)
    data, net = data.batch(batch // size), lenet()
    model = ms.Model(net, nn.CrossEntropyLoss(), nn.Adam(net.trainable_params(), 1e-5))
    model.train(1, data.take(5))  # to warm up
    start = time.perf_counter()
    model.train(1, data)
    slowest = ops.all_reduce(time.perf_counter() - start, "max").item()
    if rank == 0:
        print(slowest / steps * 1000)


def milliseconds(ranks, batch, steps):
    from teachflow.notebook.jobs import find_mpiexec

    command = [find_mpiexec(), "-n", ranks, sys.executable, "-m", "teachflow", "run", __file__]
    command += ["--as-rank", "--batch", batch, "--steps", steps]
    return float(subprocess.check_output(map(str, command), env={**os.environ, **ONE_THREAD}))


def compare(batch, steps, turns):
    times = [[milliseconds(ranks, batch, steps) for ranks in (1, 2)] for _ in range(turns)]
    one, two = map(statistics.median, zip(*times))
    gains = [alone / shared for alone, shared in times]
    gain = f"{statistics.median(gains):.2f} ({min(gains):.2f} to {max(gains):.2f})"
    print(f"| {batch} | {one:.1f} ms | {two:.1f} ms | {gain} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--batch", type=int, nargs="+", default=[64, 256])
    parser.add_argument("--steps", type=int, default=40)
    parser.add_argument("--turns", type=int, default=5)
    parser.add_argument("--as-rank", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if any(batch < 2 or batch % 2 for batch in options.batch):
        parser.error("two ranks can share only an even batch")
    if options.as_rank:
        be_a_rank(options.batch[0], options.steps)
    else:
        print("| Batch | One rank | Two ranks | Times as fast |\n| --- | --- | --- | --- |")
        for batch in options.batch:
            compare(batch, options.steps, options.turns)
