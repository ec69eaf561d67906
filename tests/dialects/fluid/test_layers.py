import numpy as np
import pandas as pd
import pytest

import teachflow as flow
from teachflow.dialects.paddle import fluid

layers = fluid.layers
X = np.arange(6, dtype="float32").reshape(2, 3)


def run(fetch_list, **feed):
    exe = fluid.Executor()
    exe.run(fluid.default_startup_program())
    return exe.run(feed=feed, fetch_list=fetch_list)


def test_sizes_may_be_computed_by_the_program():
    x = fluid.data("x", [None, 3])
    rows = layers.shape(x)[0]
    filled, uniform, normal, reshaped, cut = run(
        [
            layers.fill_constant([rows, 2], "int64", 7),
            layers.uniform_random([rows, 500], min=2, max=3),
            layers.gaussian_random([rows, 500], mean=10),
            layers.reshape(x, [0, -1, rows - 1]),
            layers.slice(x, [1], [rows - 1], [3]),
        ],
        x=X,
    )
    assert filled.tolist() == [[7, 7], [7, 7]]
    assert uniform.shape == normal.shape == (2, 500)
    assert 2 <= uniform.min() < 2.1 < 2.9 < uniform.max() < 3
    assert normal.mean() == pytest.approx(10, abs=0.2)
    assert reshaped.shape == (2, 3, 1)
    assert cut.tolist() == X[:, 1:].tolist()


@pytest.mark.parametrize(
    "key", [1, -1, np.s_[:, -1], np.s_[..., 1:], np.s_[::-1], np.s_[:, ::2], np.s_[0, 1:]], ids=str
)
def test_slicing_follows_numpy(key):
    assert run(fluid.data("x", [None, 3])[key], x=X)[0].tolist() == X[key].tolist()


def test_integers_divide_towards_zero_and_stay_exact():
    n = fluid.data("n", [None], "int64")
    big = layers.fill_constant([1], "int64", 2**60 + 1)
    halves, following = run([n / 2, big + 1], n=np.array([-3, 3]))
    assert halves.tolist() == [-1, 1]
    assert following.tolist() == [2**60 + 2]


def test_losing_fractions_is_pointed_out_once_at_the_users_line():
    n, x = fluid.data("n", [1], "int64"), fluid.data("x", [1])
    with pytest.warns(UserWarning, match="fractions") as caught:
        assert (n + x).dtype == (n * x).dtype == n.dtype
    assert [warning.filename for warning in caught] == [__file__]


def test_a_students_op_works_on_fluid_variables():
    cube = flow.define_op("cube", lambda x: x**3, lambda g, out, x: g * 3 * x**2)
    x = fluid.data("x", [None, 3])
    x.stop_gradient = False
    [gradient] = fluid.gradients(layers.reduce_sum(cube(x)), x)
    assert run(gradient, x=X)[0].tolist() == (3 * X**2).tolist()


def test_a_seeded_program_starts_the_same_every_time():
    def first_weights(seed):
        flow.reset()
        np.random.seed()
        flow.ops.uniform([seed])  # moves the shared stream, which a seeded program does not use
        fluid.default_startup_program().random_seed = 5
        layers.fc(fluid.data("x", [None, 3]), 2)
        return run("fc_0.w_0", x=X)[0].tolist()

    assert first_weights(1) == first_weights(2)


def test_print_shows_the_gradient_too_and_stops_after_first_n(capsys):
    x = fluid.data("x", [2])
    x.stop_gradient = False
    fluid.gradients(layers.Print(x, first_n=1) * 3, x)
    for _ in range(2):
        fluid.Executor().run(feed={"x": np.float32([1, 2])})
    data = [line for line in capsys.readouterr().out.splitlines() if "data" in line]
    assert data == ["\tdata: 1,2,", "\tdata: 3,3,"]


def test_tables_are_accepted_wherever_arrays_are():
    table = pd.DataFrame(X, columns=list("abc"))
    x, column = fluid.data("x", [None, 3]), fluid.data("column", [None])
    fetched = run([x, column, layers.assign(table)], x=table, column=table["b"])
    assert [array.tolist() for array in fetched] == [X.tolist(), [1, 4], X.tolist()]
    fed = fluid.DataFeeder([x], fluid.CPUPlace()).feed([(row,) for _, row in table.iterrows()])
    assert np.array(fed["x"]).tolist() == X.tolist()
    with fluid.dygraph.guard():
        assert fluid.dygraph.to_variable(table).numpy().tolist() == X.tolist()
