"""Graphs of one's own, and some functions that tutorials without Keras use."""

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1


def numbers(*shape, seed=0):
    return np.random.RandomState(seed).randn(*shape).astype(np.float32)


def case_a_session_runs_only_what_is_fetched():
    with tf.Graph().as_default() as graph:
        x, anything, unused = v1.placeholder(tf.float32, [None, 3]), v1.placeholder(tf.int32), v1.placeholder(tf.float32, [])
        w = tf.Variable(numbers(3, 2))
        hidden = tf.matmul(x, w)
        total, _ = tf.reduce_sum(hidden), unused * 2
        with v1.Session() as session:
            started = session.run(v1.global_variables_initializer())
            first = session.run({"a": [total, w], "b": anything + 1}, {x: numbers(2, 3).tolist(), anything: [1, 2]})
            second = session.run(total, feed_dict={hidden: np.ones((1, 2))})
            text = session.run(tf.constant("hello")).decode()
    traced = tf.function(lambda: tf.constant(1)).get_concrete_function().graph
    return [started, first, second, text, isinstance(graph, tf.Graph), isinstance(traced, tf.Graph), tf.executing_eagerly()]


def refuses_an_unfed_placeholder():
    with tf.Graph().as_default(), v1.Session() as session:
        session.run(v1.placeholder(tf.float32, []) + 1)


def refuses_a_feed_of_another_shape():
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, [2])
        session.run(x + 1, {x: [1, 2, 3]})


def refuses_a_placeholder_outside_a_graph():
    v1.placeholder(tf.float32)


def case_small_functions():
    a, v = numbers(2, 3, 2), numbers(2, 3)
    results = [tf.linalg.matvec(a, v, transpose_a=True), tf.nn.embedding_lookup(v, [[1, 1], [0, 1]]), tf.math.l2_normalize(v, 1)]
    results += [tf.math.confusion_matrix([0, 2, 2, 1], [0, 2, 2, 0]), tf.math.confusion_matrix([1.0], [0], 3), round(tf.constant([1.26, -0.05]), 1)]
    return [x.numpy() for x in results + [tf.add(tf.sqrt(4.0, "root"), 1.0, "total")]]


def case_map_fn():
    def sums(x):
        return tf.map_fn(lambda row: tf.argmax(row), x, fn_output_signature=tf.int64), tf.map_fn(tf.square, x)

    return [x.numpy() for f in (sums, tf.function(sums)) for x in f(tf.constant(numbers(3, 2)))]


def case_seeded_classes():
    tf.random.set_seed(5)
    return [tf.random.categorical(numbers(2, 4), 6).numpy(), tf.random.categorical([[0.0, -np.inf, 1.0]], 8, tf.int32, seed=1).numpy()]


def case_nce_loss_of_given_samples():
    w, x = tf.Variable(numbers(6, 3)), tf.Variable(numbers(2, 3, seed=1))
    samples = np.array([0, 3, 1]), np.float32([[0.5], [0.2]]), np.float32([0.9, 0.3, 0.6])
    with tf.GradientTape() as tape:
        loss = tf.nn.nce_loss(w, numbers(6), np.array([[2], [5]]), x, 3, 6, sampled_values=samples)
    return [loss.numpy()] + [tf.convert_to_tensor(g).numpy() for g in tape.gradient(loss, [w, x])]


def case_the_mean_nce_loss_of_its_own_samples():
    tf.random.set_seed(0)
    losses = [tf.nn.nce_loss(numbers(30, 2), numbers(30), np.array([[7]]), numbers(1, 2) / 4, 4, 30) for _ in range(600)]
    return round(float(np.mean(losses)) / 2)
