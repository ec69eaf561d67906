"""Time the workloads of one file and print `{name: median milliseconds per step}` as JSON."""

import json
import os
import statistics
import sys
import time

ON_GPU = "BENCHMARK_ON_GPU" in os.environ
clock = time.process_time if "BENCHMARK_CPU_TIME" in os.environ else time.perf_counter


def milliseconds(step, rounds=5, seconds_per_round=0.1):
    for _ in range(3):
        step()
    samples = []
    for _ in range(rounds):
        count, start = 0, clock()
        while clock() - start < seconds_per_round:
            step()
            count += 1
        samples.append((clock() - start) / count * 1000)
    return statistics.median(samples)


def report(*workloads):
    """A workload builds its model and returns one step. The command line may pick some."""
    chosen = [w for w in workloads if w.__name__ in sys.argv[1:] or len(sys.argv) == 1]
    print(json.dumps({w.__name__: round(milliseconds(w()), 5) for w in chosen}))
