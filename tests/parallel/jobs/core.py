"""The core's ops between three ranks."""

import contextlib
import io

import numpy as np

import teachflow as flow
from teachflow import nn, ops
from teachflow.core.place import using
from tests.parallel.jobs.running import refusal, run_all
from tests.support.places import StrictPlace

rank, size = flow.parallel.rank(), flow.parallel.size()
MINE = np.float32([rank, 10 - 2 * rank])
X = np.random.default_rng(0).normal(size=(12, 3)).astype("float32")
Y = X @ np.float32([[1], [-2], [3]]) + 1


def reduced():
    return {op: ops.all_reduce(MINE, op).numpy() for op in ("sum", "mean", "max", "min")}


def awkward():
    grid = flow.Tensor(np.arange(6).reshape(2, 3) * (rank + 1))
    with using(StrictPlace()):
        on_a_device = ops.broadcast(ops.all_reduce(MINE)).numpy()
    return {
        "half": ops.all_reduce(MINE.astype("float16"), "mean").numpy(),
        "scalar": ops.all_reduce(float(rank)).numpy(),
        "empty": ops.broadcast(ops.all_reduce(np.zeros((0, 2), "float32"))).numpy(),
        "transposed": ops.all_reduce(ops.transpose(grid, [1, 0])).numpy(),
        "sent transposed": ops.broadcast(ops.transpose(grid, [1, 0]), 1).numpy(),
        "bool": ops.broadcast(rank == 2, root=2).numpy(),
        "on a device": on_a_device,
        "untouched": grid.numpy() // (rank + 1),
    }


def gradients():
    def of(function):
        return flow.grad(lambda x: ops.sum(function(x)) * (rank + 1))(MINE).numpy()

    found = {op: of(lambda x, op=op: ops.all_reduce(x, op)) for op in ("sum", "mean", "max")}
    return {**found, "broadcast": of(lambda x: ops.broadcast(x, 1))}


def fit(in_a_program):
    xs, ys = X[rank::size], Y[rank::size]
    w, b = flow.Parameter(np.zeros((3, 1), "float32")), flow.Parameter([0.0])
    adam = flow.optimizers.Adam(0.1)
    if in_a_program:
        with flow.Program() as program:
            x, y = flow.input("x", [None, 3]), flow.input("y", [None, 1])
            adam.minimize(ops.mean((x @ w + b - y) ** 2), all_ranks=True)
    for _ in range(10):
        if in_a_program:
            flow.Executor().run(program, {"x": xs, "y": ys})
        else:
            adam.minimize(ops.mean((xs @ w + b - ys) ** 2), all_ranks=True)
    return np.append(w.numpy(), b.numpy())


def fitted(rank=rank, size=size):
    """Rank 0 has a batch more than the others, and only rank 1 asks to stop."""

    class Stopper(flow.callbacks.Callback):
        def on_step_end(self, run):
            run.stopped |= rank == min(1, size - 1) and run.step == 5

    def shard(start):
        return X[start : start + 6][rank::size], Y[start : start + 6][rank::size]

    flow.seed(rank)
    net, loss, data = nn.Linear(3, 1), nn.MSELoss(), [shard(0), shard(6)]
    with contextlib.redirect_stdout(io.StringIO()) as text:
        run = flow.fit(
            net,
            loss,
            flow.optimizers.Adam(0.1),
            data + data[:1] * (rank == 0 < size - 1),
            epochs=9,
            validation=[(X[rank::2], Y[rank::2])] * (rank < 2) if size > 1 else [(X, Y)],
            metrics=["mae"],
            callbacks=[Stopper()],
            all_ranks=size > 1,
        )
    weights = np.append(net.weight.numpy(), net.bias.numpy())
    return weights, run.scores, run.step, text.getvalue().splitlines()


def jitted():
    """Only rank 0's second batch is shorter, so it alone traces again."""
    data, found = [(X[rank::3][:2], Y[rank::3][:2]), (X[: 1 + bool(rank)], Y[: 1 + bool(rank)])], []
    for wrap in (flow.jit, lambda net: net):
        flow.seed(0)
        net, adam = nn.Linear(3, 1), flow.optimizers.Adam(0.1)
        flow.fit(wrap(net), nn.MSELoss(), adam, data, 2, progress=False, all_ranks=True)
        found.append(net.weight.tolist())
    return found


def recorded():
    w = flow.Parameter(0.0, name="w")
    with flow.record() as recording:
        flow.optimizers.SGD(0.1).minimize(w * float(rank), all_ranks=True)
    return [(e.op, e.phase, e.inputs[0].value, e.outputs[0].value) for e in recording.events[-2:]]


def started_apart():
    w = flow.Parameter(float(rank))
    with flow.Program() as program:
        flow.optimizers.SGD(0.1).minimize(w * w, all_ranks=True)
    eager = refusal(lambda: flow.optimizers.SGD(0.1).minimize(w * w, all_ranks=True))
    static, before = refusal(lambda: flow.Executor().run(program)), w.item()
    w.assign(ops.broadcast(w, 1))
    flow.Executor().run(program)
    return eager, static, before, w.item()


def refused():
    return {
        "shape": refusal(lambda: ops.all_reduce(np.ones(2 + (rank == 2), "float32"))),
        "op": refusal(lambda: (ops.broadcast if rank else ops.all_reduce)(MINE)),
        "root": refusal(lambda: ops.broadcast(MINE, rank)),
        "afterwards": ops.all_reduce(1).item(),
    }


if __name__ == "__main__":
    run_all(
        who=lambda: (rank, size),
        reduced=reduced,
        awkward=awkward,
        gradients=gradients,
        eager=lambda: fit(False),
        program=lambda: fit(True),
        fitted=fitted,
        jitted=jitted,
        recorded=recorded,
        started_apart=started_apart,
        refused=refused,
    )
