"""One training step, taken in each of the three ways."""

import teachflow as flow

WAYS = ["eager", "program", "jit"]


def training_step(way, net, x, optimizer=None):
    """A function that takes a step on `x`, and returns the loss."""
    optimizer = optimizer or flow.optimizers.Adam(0.001)

    def step(x):
        loss = (net(x) ** 2).mean()
        optimizer.minimize(loss)
        return loss

    if way == "program":
        with flow.Program() as program:
            loss = step(flow.input("x", [None, *x.shape[1:]], x.dtype))
        return lambda: flow.Executor().run(program, {"x": x}, [loss])[0].item()
    tensor, function = flow.Tensor(x), flow.jit(step) if way == "jit" else step
    return lambda: function(tensor).item()
