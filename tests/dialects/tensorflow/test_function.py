"""tf.function, tf.cond and tf.while_loop. The rewriter's own tests are in tests/graphs."""

import gc
import weakref
from collections import namedtuple

import numpy as np
import pytest

import teachflow as flow
from teachflow.dialects import tensorflow as tf
from tests.support.refusals import refused

Pair = namedtuple("Pair", "a b")


def values(nest):
    return [np.asarray(leaf).tolist() for leaf in tf.nest.flatten(nest)]


def collatz(n):
    steps = 0
    while n != 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
    return tf.convert_to_tensor(steps)


def fizzbuzz(n):
    if n % 3 == 0:
        return tf.constant("fizz")
    word = "buzz" if n % 5 == 0 else "plain"
    return tf.convert_to_tensor(word)


def builtins(n):
    total = tf.constant(0.0)
    for i in range(1, n, 2):
        total += float(max(i, tf.constant(3))) / 2
    return total + float(len(tf.range(n))), tf.convert_to_tensor(int(total))


def smallest_factor(n):
    for k in tf.range(2, n):
        if n % k == 0:
            return k
    return n


def powers(n):
    found = tf.TensorArray(tf.int32, size=0, dynamic_size=True, element_shape=[2])
    for i in tf.range(n):
        if i % 2 == 1:
            found = found.write(found.size(), [i, i * i])
    return found.stack()


def doubled_rows(n):
    return tf.while_loop(
        lambda i, pair: i < n,
        lambda i, pair: [i + 1, Pair(tf.concat([pair.a, pair.a], 0), pair.b + 1)],
        [tf.constant(0), Pair(tf.ones([1, 2]), tf.constant(0))],
        shape_invariants=[tf.TensorShape([]), Pair(tf.TensorShape([None, 2]), tf.TensorShape([]))],
        maximum_iterations=3,
    )


def explicit_cond(n):
    return tf.cond(n > 4, lambda: {"x": n * 2}, lambda: {"x": -n})


@pytest.mark.parametrize(
    "plain", [collatz, fizzbuzz, builtins, smallest_factor, powers, doubled_rows, explicit_cond]
)
def test_one_trace_gives_what_eager_code_does(plain):
    traced = tf.function(plain)
    for n in map(tf.constant, [2, 3, 5, 7, 9]):
        with tf.GradientTape():
            replayed = traced(n)
        assert values(traced(n)) == values(replayed) == values(plain(n))
    assert traced.experimental_get_tracing_count() == 1


def test_what_counts_as_the_same_call():
    @tf.function
    def f(x, options=None, *more, **named):
        return x

    x, v = tf.constant(1.0), tf.Variable(1.0)
    kinds = [
        [lambda: f(x), lambda: f(x=np.float32(2)), lambda: f(x + 1, None)],
        [lambda: f(x, {"a": x, "b": 1}), lambda: f(x, {"b": 1, "a": x * 2})],
        [lambda: f(x, [x])],
        [lambda: f(x, (x,))],
        [lambda: f(x, 1)],
        [lambda: f(x, 1.0)],
        [lambda: f(x, True)],
        [lambda: f(x, float("nan"))] * 2,
        [lambda: f(v)] * 2,
        [lambda: f(tf.Variable(2.0))],
        [lambda: f(x, 1, x, p=x, q=2), lambda: f(x, 1, x, q=2, p=x)],
    ]
    for count, calls in enumerate(kinds, 1):
        for call in calls:
            call()
            assert f.experimental_get_tracing_count() == count


def test_tensors_reach_the_right_parameters():
    f = tf.function(lambda a, *b, z, c, **d: [a, b, z, c, d])
    one, two, three, four, five, six = tf.range(1, 7)
    assert values(f({"y": two, "x": one}, three, k=six, c=five, z=four)) == [1, 2, 3, 4, 5, 6]


class Lazy(tf.Module):
    w = None

    @tf.function
    def __call__(self, x):
        if self.w is None:
            self.w = tf.Variable(x * 2)
        return self.w * x


def test_each_object_may_make_its_variables_on_its_first_call():
    first, second = Lazy(), Lazy()
    assert values([first(tf.constant(x)) for x in (1.0, 5.0)]) == [2, 10]
    assert values(tf.function(lambda x: second(x + 1))(tf.constant(2.0))) == [18]
    gone = weakref.ref(first)
    del first
    gc.collect()
    assert gone() is None


def test_a_whole_training_loop_in_one_graph():
    def train(w, steps):
        for _ in tf.range(steps):
            with tf.GradientTape() as tape:
                error = w - 5
                loss = error**2 if abs(error) < 2.5 else abs(error)
            w.assign_sub(0.25 * tape.gradient(loss, w))
        return loss, w

    eager, traced = (f(tf.Variable(2.0), tf.constant(6)) for f in (train, tf.function(train)))
    assert values(eager) == values(traced)


def test_a_tape_outside_sees_each_value_of_a_variable():
    v = tf.Variable(2.0)

    @tf.function
    def f(x):
        before = v * x
        v.assign(v * 3)
        return before + v * v

    with tf.GradientTape() as tape:
        y = f(tf.constant(5.0))
    assert values([y, tape.gradient(y, v)]) == [46, 17]


def test_a_watched_constant_has_a_gradient_through_a_loop_and_a_tensor_array():
    x = tf.constant(3.0)

    @tf.function
    def slope(n):
        with tf.GradientTape() as tape:
            tape.watch(x)
            terms, y = tf.TensorArray(tf.float32, size=n), 1.0
            for i in tf.range(n):
                y *= x
                terms = terms.write(i, y)
            total = terms.stack()
        return tape.gradient(total, x)

    assert values(slope(tf.constant(3))) == [1 + 2 * 3 + 3 * 9]


def test_a_nested_function_may_use_the_tensors_around_it():
    @tf.function
    def outer(x):
        inner = tf.function(lambda y: x * y)
        return inner(x) + inner(x + 1)

    assert values([outer(tf.constant(x)) for x in (2.0, 3.0)]) == [10, 21]


def test_a_concrete_function_takes_only_what_it_was_traced_for():
    f = tf.function(lambda x, k: x * k).get_concrete_function(tf.TensorSpec([None]), 3)
    assert values([f(tf.ones(1)), f(x=tf.ones(2), k=3)]) == [[3], [3, 3]]
    with refused("k=3, not 4", kind=TypeError):
        f(tf.ones(1), 4)
    with refused("int32", "float32", kind=TypeError):
        f(tf.range(2))


def test_a_signature_of_unknown_rank():
    f = tf.function(tf.reduce_sum, input_signature=[tf.TensorSpec(None)])
    assert values([f(2), f([[1, 2], [3, 4]])]) == [2, 10]


def test_running_eagerly_and_init_scope():
    seen = []

    @tf.function
    def f():
        with tf.init_scope():
            seen.append(tf.executing_eagerly())
        seen.append(tf.executing_eagerly())

    f(), f()
    tf.config.run_functions_eagerly(True)
    f()
    assert seen == [True, False, True, True]


def test_a_failed_run_names_the_op_and_changes_no_variable():
    calls = tf.Variable(0)

    @tf.function(input_signature=[tf.TensorSpec([None])] * 2)
    def f(x, y):
        calls.assign_add(1)
        return x + y

    with refused("Written at", "return x + y", kind=tf.errors.InvalidArgumentError):
        f(tf.ones(2), tf.ones(3))
    assert calls.numpy() == 0


@pytest.mark.parametrize(
    ("call", "words", "kind"),
    [
        (lambda x: tf.function(x), "needs a function", TypeError),
        (lambda x: tf.function(lambda: 1)(x), "too many", TypeError),
        (lambda x: tf.function(abs, input_signature=[x]), "TensorSpec", TypeError),
        (lambda x: tf.function(lambda: tf.Variable(1))(), "creates a tf.Variable", ValueError),
        (lambda x: tf.function(collatz, autograph=False)(x), "Python bool", TypeError),
        (lambda x: tf.function(lambda x: x if x > 0 else x / 2)(x), "float64", TypeError),
        (lambda x: tf.cond(x > 0, x, -x), "lambda:", TypeError),
        (lambda x: tf.while_loop(bool, abs, x), "list", ValueError),
        (lambda x: tf.TensorArray(tf.int32, 1).write(x, x), "past the end", tf.errors.OpError),
        (lambda x: flow.show(tf.function(collatz)), "not been traced", ValueError),
        (lambda x: flow.show(x, x), "one thing", TypeError),
    ],
)
def test_refusals(call, words, kind):
    with refused(words, kind=kind):
        call(tf.constant(1))


def test_show_draws_a_trace_without_running_it():
    calls = tf.Variable(0)

    @tf.function
    def f(n):
        calls.assign_add(1)
        return collatz(n)

    picture = flow.show(f, tf.constant(3)).drawing.svg()
    assert all(words in picture for words in ("loop body", "if true", "assign_add"))
    assert flow.show(f).drawing.svg() == picture
    assert calls.numpy() == 0


@pytest.mark.parametrize("taped", [False, True])
def test_a_recording_has_the_users_lines_and_the_turns(taped):
    f, n = tf.function(collatz), tf.constant(4)
    with flow.record() as recording, tf.GradientTape() if taped else tf.name_scope(""):
        f(n)
    halvings = [event for event in recording.events if event.op == "floordiv"]
    assert [(event.turns, event.outputs[0].value) for event in halvings] == [((1,), 2), ((2,), 1)]
    assert halvings[0].source.text.startswith("n = n // 2 if")
    assert "Stepper" in repr(flow.show(recording))


def test_live_follows_a_traced_training_step():
    w = tf.Variable(2.0)

    @tf.function
    def step():
        with tf.GradientTape() as tape:
            loss = w * w
        w.assign_sub(0.25 * tape.gradient(loss, w))

    with flow.live() as run:
        step(), step()
    assert run.losses == [4, 1]


def test_formatting_a_symbolic_tensor_as_a_number_points_to_tf_print():
    texts = []
    tf.function(lambda loss: texts.append(f"{loss}"))(tf.constant(1.0))
    assert texts == ['Tensor("loss:0", shape=(), dtype=float32)']
    with refused("'.2f'", "tf.print", kind=TypeError):
        tf.function(lambda loss: print(f"{loss:.2f}"))(tf.constant(1.0))


@pytest.mark.parametrize("divide", [tf.math.floordiv, tf.math.floormod])
def test_an_integer_divided_by_zero_is_refused_when_the_graph_runs(divide):
    for function in (lambda a, b: divide(a, b), lambda a, b: divide(a, 0)):
        graph = tf.function(function).get_concrete_function(tf.constant(1), tf.constant(1))
        with refused("divided by zero", kind=tf.errors.InvalidArgumentError):
            graph(tf.constant(1), tf.constant(0))
    assert divide(tf.zeros([0], tf.int32), 0).shape == (0,)
    assert not np.isfinite(divide(1.0, 0.0))


def test_a_branch_that_is_not_taken_may_divide_by_zero():
    safely = tf.function(lambda a, b: a // b if b != 0 else 0)
    assert [int(safely(tf.constant(7), tf.constant(b))) for b in (0, 2)] == [0, 3]


def test_a_list_cannot_bring_a_tensor_out_of_a_loop():
    @tf.function
    def squares(n):
        found = []
        for i in tf.range(n):
            found.append(i * i)
        return found

    with refused("inside a loop", "tf.TensorArray"):
        squares(tf.constant(3))
