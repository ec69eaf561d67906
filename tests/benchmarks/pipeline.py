"""Print teachflow's CPU time for a tf.data pipeline over the real one's, taking turns.

python tests/benchmarks/pipeline.py PYTHON_THAT_HAS_TENSORFLOW
"""

import os
import statistics
import subprocess
import sys
import time

ONE_THREAD = ["OMP_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"]


def milliseconds(samples):
    import numpy as np
    import tensorflow as tf

    rng = np.random.default_rng(0)
    arrays = rng.random((samples, 28, 28), "float32"), rng.integers(10, size=samples)
    data = tf.data.Dataset.from_tensor_slices(arrays).map(lambda x, y: (x * 2 - 1.0, y))
    data, rounds = data.shuffle(10000).batch(64), []
    for _ in range(5):
        start = time.process_time()
        [x.numpy() for x, _ in data]
        rounds.append(1000 * (time.process_time() - start))
    return statistics.median(rounds)


def run(samples, *command):
    environment = os.environ | dict.fromkeys(ONE_THREAD, "1")
    command = [*command, __file__, str(samples)]
    return float(subprocess.check_output(command, env=environment, stderr=subprocess.DEVNULL))


if sys.argv[1].isdigit():
    print(milliseconds(int(sys.argv[1])))
else:
    teachflow = (sys.executable, "-m", "teachflow", "run")
    turns = [(run(10_000, *teachflow), run(10_000, sys.argv[1])) for _ in range(3)]
    ours, real = map(statistics.median, zip(*turns))
    print(f"10,000 samples: {ours:.0f} ms / {real:.0f} ms = {ours / real:.2f}")
    print(f"100,000 samples take {run(100_000, *teachflow) / ours:.1f} times as long")
