"""MindSpore's data parallel mode, on two ranks. Alone, each trial takes whole batches."""

import warnings
from functools import partial
from pathlib import Path

import numpy as np

import teachflow as flow
from teachflow.dialects import mindspore as ms
from teachflow.dialects.mindspore import nn
from teachflow.dialects.mindspore.communication import get_group_size, get_rank, init
from tests.parallel.jobs.running import refusal, run_all

init()
rank, size = get_rank(), get_group_size()
X = np.random.default_rng(0).normal(size=(16, 1, 4, 4)).astype("float32")
Y = np.random.default_rng(1).integers(3, size=16).astype("int32")


def together(**options):
    options = {"gradients_mean": True, **options}
    ms.set_auto_parallel_context(parallel_mode=ms.ParallelMode.DATA_PARALLEL, **options)


def network():
    return nn.SequentialCell(nn.Conv2d(1, 2, 3), nn.Tanh(), nn.Flatten(), nn.Dense(32, 3))


def shard(shuffle=False):
    rows = ms.dataset.NumpySlicesDataset((X, Y), shuffle=shuffle, num_shards=size, shard_id=rank)
    return rows.batch(8 // size)


def weights(net):
    return np.concatenate([p.asnumpy().ravel() for p in net.trainable_params()])


def model_of(net, rate=0.1):
    return ms.Model(net, nn.CrossEntropyLoss(), nn.Momentum(net.trainable_params(), rate, 0.9))


def with_model(mode=ms.PYNATIVE_MODE, shuffle=False):
    ms.set_context(mode=mode)
    together()
    model_of(net := network()).train(3, shard(shuffle))
    return weights(net)


def summed():
    together(gradients_mean=False)
    model_of(net := network(), rate=0.1 / size).train(3, shard())
    return weights(net)


class OwnStep(nn.TrainOneStepCell):
    """As tutorials write it, with a reducer of its own."""

    def __init__(self, network, optimizer):
        super().__init__(network, optimizer)
        self.grad_reducer = nn.DistributedGradReducer(self.weights, mean=True, degree=size)

    def construct(self, x, y):
        loss, gradients = ms.value_and_grad(self.network, None, self.weights)(x, y)
        self.optimizer(self.grad_reducer(gradients))
        return loss


def with_cell(kind, mode=ms.PYNATIVE_MODE, seed=0, **options):
    ms.set_context(mode=mode)
    together(**options)
    ms.set_seed(seed)
    net = network()
    momentum = nn.Momentum(net.trainable_params(), 0.1, 0.9)
    step = kind(nn.WithLossCell(net, nn.CrossEntropyLoss()), momentum)
    for x, y in shard().repeat(3):
        step(x, y)
    return weights(net)


def broadcast_by_a_model():
    together()
    ms.set_seed(rank)
    net = network()
    ms.set_seed(0)
    model_of(net).train(3, shard())
    return weights(net)


class TwoWeights(nn.Cell):
    def __init__(self):
        super().__init__()
        self.shared = ms.Parameter(ms.Tensor(10.0 * rank), name="shared")
        self.own = ms.Parameter(ms.Tensor(10.0 * rank), name="own", layerwise_parallel=True)

    def construct(self, x):
        return (self.shared + self.own) * x


def layerwise():
    together(parameter_broadcast=True)
    net = TwoWeights()
    with flow.record() as recording:
        nn.TrainOneStepCell(net, nn.SGD(net.trainable_params(), 1.0))(ms.Tensor(1.0 + 2 * rank))
    crossing = [e.op for e in recording.events if e.op in ("AllReduce", "Broadcast")]
    return net.shared.asnumpy().item(), net.own.asnumpy().item(), crossing


def stand_alone():
    model_of(net := network()).train(1, shard())
    return weights(net)


class Watch(ms.Callback):
    def __init__(self, stop_at=None):
        self.stop_at, self.labels = stop_at, []

    def on_train_step_end(self, run_context):
        facts = run_context.original_args()
        self.labels.append(facts.train_dataset_element[1].asnumpy().item())
        if facts.cur_step_num == self.stop_at:
            run_context.request_stop()


def watched(length, stop_at=None):
    """The labels that this rank trains on in two epochs, if its shard has this length."""
    together()

    def rows():
        return ((X[n], np.int32(n % 3)) for n in range(length))

    data = ms.dataset.GeneratorDataset(rows, ["x", "y"]).batch(1)
    model_of(net := network()).train(2, data, callbacks=[watch := Watch(stop_at)])
    return watch.labels, weights(net)


def warned(trial):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        trial()
    return [str(warning.message) for warning in caught]


def saving():
    together()
    net = TwoWeights()
    ms.save_checkpoint(net, "net.ckpt")
    ms.save_checkpoint(net, f"rank_{rank}.ckpt")
    flow.show([float(rank)]).save("card.svg")
    with flow.Program() as program:
        flow.input("x", []) * float(rank)
    flow.save(program, "program.flow")
    keeper = ms.ModelCheckpoint("run", "checkpoints", ms.CheckpointConfig(keep_checkpoint_max=1))
    model_of(network()).train(1, shard(), callbacks=[keeper])
    flow.ops.all_reduce(0)  # both have finished
    files = sorted(str(path) for path in Path().rglob("*.*") if path.suffix != ".pickle")
    return files, ms.load_checkpoint("net.ckpt")["own"].asnumpy().item()


if __name__ == "__main__":
    plain = partial(with_cell, nn.TrainOneStepCell)
    run_all(
        context=lambda: [ms.get_auto_parallel_context(k) for k in ("global_rank", "device_num")],
        model=with_model,
        model_in_graph_mode=partial(with_model, ms.GRAPH_MODE),
        shuffled=partial(with_model, shuffle=True),
        summed=summed,
        cell=plain,
        cell_in_graph_mode=partial(plain, ms.GRAPH_MODE),
        own_reducer=partial(with_cell, OwnStep, gradients_mean=False),
        own_reducer_in_graph_mode=partial(with_cell, OwnStep, ms.GRAPH_MODE, gradients_mean=False),
        broadcast=partial(plain, seed=rank, parameter_broadcast=True),
        broadcast_in_graph_mode=partial(plain, ms.GRAPH_MODE, rank, parameter_broadcast=True),
        broadcast_by_a_model=broadcast_by_a_model,
        no_broadcast=lambda: refusal(partial(plain, seed=rank)),
        stand_alone=stand_alone,
        layerwise=layerwise,
        unequal=lambda: watched(2 + 3 * rank),
        stopped=lambda: watched(3, stop_at=2 if rank else None),
        saving=saving,
        no_mistake=lambda: warned(with_model),
        no_mode=lambda: warned(stand_alone),
        no_shards=lambda: warned(partial(watched, 2)),
    )
