"""The trainer and its optimizers, against v2's equations written out in NumPy."""

import io

import numpy as np
import pytest

import teachflow as flow
from teachflow.dialects.paddle import v2 as paddle
from teachflow.dialects.paddle.v2._flags import flags
from tests.support.refusals import refused

X = np.random.default_rng(0).normal(size=(6, 3))
Y = np.random.default_rng(1).normal(size=(6, 1))
START = np.array([[0.5], [-1.0], [2.0]])
READER = paddle.batch(lambda: zip(X, Y), 2)


def line(optimizer, **attr):
    x = paddle.layer.data("x", paddle.data_type.dense_vector(3))
    y = paddle.layer.data("y", paddle.data_type.dense_vector(1))
    w = paddle.attr.Param("w", **attr)
    out = paddle.layer.fc(x, 1, paddle.activation.Linear(), param_attr=w, bias_attr=False)
    cost = paddle.layer.square_error_cost(out, y)
    parameters = paddle.parameters.create(cost)
    parameters["w"] = START
    return paddle.trainer.SGD(cost, parameters, optimizer), parameters, out


def gradient(w, batch):
    x, y = X[2 * batch : 2 * batch + 2], Y[2 * batch : 2 * batch + 2]
    return 2 * x.T @ (x @ w - y)


def by_hand(kind, rate, l2, clip):
    w, d, q, m = START.copy(), 0, 0, 0
    for t in range(1, 7):
        g = np.clip(gradient(w, (t - 1) % 3), -clip, clip)
        lr = rate * (1 + 0.1 * 2 * t) ** -0.5
        if kind == "Momentum":
            d = 0.9 * d - lr * (g + l2 * w)
        elif kind == "AdaGrad":
            q = q + g**2
            d = -lr * (g + l2 * w) / np.sqrt(q + 1e-6)
        elif kind == "RMSProp":
            q, m = g**2 if t == 1 else 0.95 * q + 0.05 * g**2, 0.95 * m + 0.05 * g
            d = -lr * (g + l2 * w) / np.sqrt(q - m**2 + 1e-6)
        else:
            m, q = 0.9 * m + 0.1 * g, 0.999 * q + 0.001 * g**2
            d = -lr * np.sqrt(1 - 0.999**t) / (1 - 0.9**t) * m / (np.sqrt(q) + 1e-8)
        w = w + d
    return w.ravel()


@pytest.mark.filterwarnings("ignore:Paddle v2's Adam")
@pytest.mark.parametrize("kind", ["Momentum", "AdaGrad", "RMSProp", "Adam"])
def test_each_optimizer_with_l2_clipping_and_a_falling_rate(kind, place):
    flags.place = place
    optimizer = getattr(paddle.optimizer, kind)(
        learning_rate=0.02,
        regularization=paddle.optimizer.L2Regularization(0.7),
        gradient_clipping_threshold=3.0,
        learning_rate_decay_a=0.1,
        learning_rate_decay_b=0.5,
        **({"momentum": 0.9} if kind == "Momentum" else {}),
    )
    trainer, parameters, _ = line(optimizer, learning_rate=2.0)
    trainer.train(READER, num_passes=2)
    np.testing.assert_allclose(parameters["w"], by_hand(kind, 0.04, 0.7, 3.0), atol=2e-5)


def test_training_again_goes_on_with_the_velocity():
    trainer, parameters, _ = line(paddle.optimizer.Momentum(0.9, learning_rate=0.02))
    trainer.train(READER)
    trainer.train(READER)
    flow.reset()
    trainer, at_once, _ = line(paddle.optimizer.Momentum(0.9, learning_rate=0.02))
    trainer.train(READER, num_passes=2)
    np.testing.assert_array_equal(parameters["w"], at_once["w"])


def test_an_error_before_the_update_leaves_the_velocity_too():
    def failing(event):
        if isinstance(event, paddle.event.EndForwardBackward):
            raise KeyError

    trainer, parameters, _ = line(paddle.optimizer.Momentum(0.9, learning_rate=0.1))
    with pytest.raises(KeyError):
        trainer.train(READER, event_handler=failing)
    trainer.train(paddle.reader.firstn(READER, 1))
    np.testing.assert_allclose(parameters["w"], (START - 0.1 * gradient(START, 0)).ravel(), 1e-5)


def test_adam_says_that_it_ignores_l2():
    with pytest.warns(UserWarning, match="ignores L2"):
        line(paddle.optimizer.Adam(regularization=paddle.optimizer.L2Regularization(0.1)))


def test_the_update_comes_after_end_forward_backward():
    trainer, parameters, _ = line(paddle.optimizer.Momentum(learning_rate=0.1))
    seen = {}

    def handler(event):
        if isinstance(event, paddle.event.EndForwardBackward | paddle.event.EndIteration):
            seen[type(event).__name__] = parameters["w"], parameters.get_grad("w")

    trainer.train(paddle.reader.firstn(READER, 1), event_handler=handler)
    expected = gradient(START, 0).ravel()
    np.testing.assert_allclose(seen["EndForwardBackward"], [START.ravel(), expected], rtol=1e-5)
    np.testing.assert_allclose(seen["EndIteration"][0], START.ravel() - 0.1 * expected, rtol=1e-5)


@pytest.mark.parametrize(("longest", "averaged"), [(2, slice(6, 9)), (None, slice(4, 9))])
def test_only_save_parameter_to_tar_writes_the_average(longest, averaged):
    # Without a longest window, the first pass sets it to 3, and they close after 4 and 7 updates.
    average = paddle.optimizer.ModelAverage(0.5, longest)
    trainer, parameters, _ = line(paddle.optimizer.Adam(learning_rate=0.1, model_average=average))
    history, file = [], io.BytesIO()

    def handler(event):
        if isinstance(event, paddle.event.EndIteration):
            history.append(parameters["w"])

    trainer.train(READER, 3, handler)
    trainer.save_parameter_to_tar(file)
    saved = paddle.parameters.Parameters.from_tar(io.BytesIO(file.getvalue()))["w"]
    np.testing.assert_allclose(saved.ravel(), np.mean(history[averaged], axis=0), rtol=1e-5)
    np.testing.assert_array_equal(parameters["w"], history[-1])


def test_an_inference_keeps_the_values_that_it_was_built_with():
    trainer, parameters, out = line(paddle.optimizer.Momentum(learning_rate=0.1))
    earlier = paddle.inference.Inference(parameters, out)
    trainer.train(READER)
    np.testing.assert_allclose(earlier.infer([(X[0],)]), X[:1] @ START, rtol=1e-5)
    now = paddle.infer(out, parameters, [(None, X[0])], feeding={"x": 1})
    assert float(now) == pytest.approx(X[0] @ parameters["w"], rel=1e-4)


def test_live_gets_the_costs_that_the_events_report():
    trainer, costs = line(paddle.optimizer.Adam())[0], []
    with flow.live() as run:
        trainer.train(READER, 2, lambda e: hasattr(e, "cost") and costs.append(e.cost))
        trainer.test(READER)
    assert len(costs) == 6 and run.losses == pytest.approx(costs)


@pytest.mark.parametrize(
    ("reader", "words"),
    [
        (READER(), "without calling it"),
        (list, "no batch"),
        (lambda: None, "returned None"),
        (lambda: zip(X, Y), "paddle.batch"),
        (lambda: [[(X[0],)]], "'y' reads entry 1"),
        (lambda: [[(X[0], Y[0]), (X[1, :2], Y[1])]], "'x' takes 3 numbers.*has 2"),
    ],
)
def test_a_bad_reader_trains_nothing(reader, words):
    trainer, parameters, _ = line(paddle.optimizer.Adam())
    with pytest.raises(flow.TeachflowError, match=words):
        trainer.train(reader)
    np.testing.assert_array_equal(parameters["w"], START.ravel())


def classifier():
    x = paddle.layer.data("x", paddle.data_type.dense_vector(3))
    label = paddle.layer.data("label", paddle.data_type.integer_value(3))
    output = paddle.layer.fc(x, 3, paddle.activation.Softmax(), param_attr=diagonal("up", 1))
    return x, label, output, paddle.layer.classification_cost(output, label)


def diagonal(name, sign):
    return paddle.attr.Param(name, initializer=lambda _: sign * np.eye(3))


def metrics_of(cost, sample):
    trainer = paddle.trainer.SGD(cost, paddle.parameters.create(cost), paddle.optimizer.Adam())
    return trainer.test(lambda: [[sample]]).metrics


def test_the_output_is_not_taken_for_the_cost():
    with refused("'__fc_layer_0__' is no cost layer", "classification_cost"):
        metrics_of(classifier()[2], ([3, 2, 1], 1))


def test_a_costs_own_evaluator_uses_up_no_automatic_name():
    _, label, output, cost = classifier()
    paddle.evaluator.classification_error(output, label, top_k=2)
    expected = {"classification_error_evaluator": 1, "__classification_error_evaluator_0__": 0}
    assert metrics_of(cost, ([3, 2, 1], 1)) == expected


def test_a_cost_that_is_not_trained_takes_no_column():
    output, y = classifier()[2], paddle.layer.data("y", paddle.data_type.dense_vector(3))
    assert metrics_of(paddle.layer.square_error_cost(output, y), ([3, 2, 1], [0, 1, 0])) == {}


def test_two_costs_each_report_their_error():
    x, label, _, first = classifier()
    output = paddle.layer.fc(x, 3, paddle.activation.Softmax(), param_attr=diagonal("down", -1))
    second = paddle.layer.classification_cost(output, label, name="second")
    expected = {"classification_error_evaluator": 0, "second.error": 1}
    assert metrics_of([first, second], ([3, 2, 1], 0)) == expected
