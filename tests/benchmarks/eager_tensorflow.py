"""Print teachflow's CPU time for eager TensorFlow code over the real one's, taking turns.

python tests/benchmarks/eager_tensorflow.py PYTHON_THAT_HAS_TENSORFLOW
"""

import json
import os
import statistics
import subprocess
import sys
import time

ONE_THREAD = ["OMP_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"]


def microseconds(step, count):
    rounds = []
    for _ in range(9):
        start = time.process_time()
        for _ in range(count):
            step()
        rounds.append((time.process_time() - start) / count * 1e6)
    return statistics.median(rounds)


def measure():
    import tensorflow as tf

    a, b = tf.ones((4, 3)), tf.ones((4, 3))
    x = tf.constant([[1.0], [2.0], [3.0], [4.0]])
    y, weights = 2 * x, (tf.Variable([[0.5]]), tf.Variable([0.0]))

    def fit():
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(tf.matmul(x, weights[0]) + weights[1] - y))
        for variable, gradient in zip(weights, tape.gradient(loss, weights)):
            variable.assign_sub(0.01 * gradient)

    return {"eager_op": microseconds(lambda: a * b, 5000), "eager_linear": microseconds(fit, 200)}


def run(*command):
    environment = os.environ | dict.fromkeys(ONE_THREAD, "1")
    output = subprocess.check_output(
        [*command, __file__], env=environment, stderr=subprocess.DEVNULL
    )
    return json.loads(output)


if len(sys.argv) == 1:
    print(json.dumps(measure()))
else:
    turns = [(run(sys.executable, "-m", "teachflow", "run"), run(sys.argv[1])) for _ in range(5)]
    for name in turns[0][0]:
        ours, real = (statistics.median(turn[side][name] for turn in turns) for side in (0, 1))
        print(f"{name}: {ours:.1f} µs / {real:.1f} µs = {ours / real:.3f}")
