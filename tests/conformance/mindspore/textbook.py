"""The functions, methods and layers that textbooks use beyond the first tutorials."""

import contextlib
from pathlib import Path

import mindspore as ms
import mindspore.dataset as ds
import mindspore.numpy as mnp
import numpy as np
from mindspore import Tensor, amp, nn, ops


@contextlib.contextmanager
def isolated():
    ms.set_context(mode=ms.PYNATIVE_MODE)
    yield


def numbers(*shape, seed=0):
    return Tensor(np.random.RandomState(seed).randn(*shape).astype(np.float32))


def arrays(*values):
    return [arrays(*x) if isinstance(x, (list, tuple)) else x.asnumpy().copy() for x in values]


def case_products():
    a, b, v = numbers(2, 3, 2), numbers(2, 2, 3, seed=1), numbers(3)
    products = ops.tensor_dot(a, b, ((0, 1), (1, 2))), ops.inner(b, v), ops.outer(v, v[:2]), ops.dot(a[0], b), a[0].mm(b[1]), a[0].t()
    return arrays(*products, ops.cosine_similarity(a[0], a[1]), mnp.dot(v, a))


def refuses_mm_of_a_vector():
    ops.mm(numbers(3), numbers(3, 2)).asnumpy()


def case_norms_and_clipping():
    a, limit = numbers(2, 3), Tensor(1.5)
    lengths = ops.norm(a), ops.norm(a, 1), ops.norm(a, np.inf, 1, True), ops.norm(a, 3, 0), ops.norm(a, dim=(0, 1)), a.norm()
    clipped = ops.clip_by_global_norm((a, a[0]), 2.0), ops.clip_by_global_norm((a,), 99.0), ops.clip_by_norm([a, a[1]], 1.0), nn.ClipByNorm()(a, limit)
    return arrays(*lengths, *clipped)


def case_sorting_and_picking():
    a, picks = numbers(2, 3), Tensor([[2, 0], [1, 1]])
    ordered = ops.sort(a, 0, True), a.argsort(), ops.Sort(1)(a), ops.Argmin()(a), ops.ArgMaxWithValue(1, True)(a)
    picked = ops.nonzero(a > 0.5), ops.masked_select(a, a[0] > 0.5), ops.index_select(a, 1, picks[0]), ops.gather_elements(a, 1, picks), a.gather(picks, 1), a.gather(1, picks)
    return arrays(*ordered, *picked, ops.UnsortedSegmentSum()(a.t(), Tensor([2, 0, 2]), 3), ms.grad(lambda x: (ops.gather_elements(x, 1, picks) ** 2).sum())(a))


def case_repeating_and_padding():
    a, x = numbers(2, 3), numbers(1, 1, 2, 3)
    repeated = ops.repeat_interleave(a, 2, 0), ops.repeat_elements(a, 2, 1), ops.meshgrid(a[0], a[:, 0]), ops.meshgrid(a[0], a[:, 0], indexing="ij"), a[0].expand_as(a)
    padded = ops.pad(a, (1, 0), value=7), ops.pad(x, (2, 1, 0, 1), "reflect"), ops.Pad(((1, 0), (0, 2)))(a), nn.Pad(((1, 1), (0, 2)), "SYMMETRIC")(a)
    return arrays(*repeated, *padded, ops.chunk(a, 2, 1), a.unbind(1), a.flip([1]), ops.tril(a), ops.triu(a, 1), ops.full_like(a, 2))


def case_elementwise_and_layers():
    a, x = numbers(2, 3), numbers(1, 1, 3, 4)
    each = ops.sinh(a), ops.cosh(a), ops.logsumexp(a, 1), ops.softplus(a), nn.SiLU()(a), ops.isfinite(Tensor([1.0, np.inf, np.nan])), nn.OneHot(depth=3)(Tensor([2, 0]))
    resized = ops.interpolate(x, (5, 3)), ops.interpolate(x, (5, 3), mode="bilinear"), nn.Upsample(scale_factor=2.0, recompute_scale_factor=True)(x)
    return [arrays(*each, *resized, ops.avg_pool2d(x, 2, 2, 1)), list(x.strides), list(a.T.strides)]


def case_layers_of_generators_and_discriminators():
    x, dropout = numbers(1, 1, 2, 3), nn.Dropout2d(0.75)
    kept = dropout.set_train()(ops.ones((40, 50, 2, 2))).asnumpy()
    facts = [np.unique(kept), bool((kept == kept[..., :1, :1]).all()), round(float((kept > 0).mean()) * 4)]
    return [facts, arrays(dropout.set_train(False)(x), nn.ZeroPad2d((1, 0, 0, 2))(x), nn.ReflectionPad2d(1)(x))]


def case_random_functions():
    ms.set_seed(1)
    drawn, weights = ops.randint(2, 5, (500,)).asnumpy(), Tensor([[1.0, 0.0, 3.0], [0.0, 1.0, 0.0]])
    classes, once = ops.multinomial(weights, 4000).asnumpy(), ops.multinomial(Tensor([1.0, 0.0, 3.0]), 2, False).asnumpy()
    shapes = [ops.normal((2, 1), Tensor([0.0, 1.0, 2.0]), Tensor(1)), ops.standard_normal((3,)), ops.randn_like(numbers(2)), ops.rand_like(numbers(2, 2))]
    return [np.unique(drawn), np.sort(ops.randperm(5).asnumpy()), round(float(classes[0].mean()), 1), np.unique(classes[1]), np.sort(once), [[list(x.shape), str(x.dtype)] for x in shapes]]


def case_numpy_names():
    a = numbers(2, 3)
    made = mnp.array([[1, 2]]), mnp.asarray([0.5]), mnp.arange(4), mnp.arange(0, 1, 0.25), mnp.arange(0, 3, 1, ms.int64), mnp.full((2,), 3), mnp.zeros((1, 2)), mnp.eye(2, 3, 1), mnp.linspace(0, 1, 3)
    moved = mnp.concatenate((a, a), 1), mnp.split(a, [1], 1), mnp.split(a, 2), mnp.repeat(a, 2, 1), mnp.transpose(a), mnp.where(Tensor([1, 0, 1]), a, -a), mnp.tile(a, (2, 1))
    return arrays(*made, *moved, mnp.sum(a, 0), mnp.mean(a, axis=1, keepdims=True), mnp.amax(a), mnp.argmax(a, 1), mnp.std(a), mnp.norm(a, axis=1), mnp.clip(a, 0, 1))


def network():
    dense = nn.Dense(3, 2, numbers(2, 3), numbers(2))
    return nn.SequentialCell(dense, nn.ReLU())


def case_float16():
    half, mixed = network().to_float(ms.float16), amp.auto_mixed_precision(network(), "O3")
    result = mixed(numbers(2, 3))
    return [arrays(half(numbers(2, 3)), result.astype(ms.float16)), str(result.dtype), str(half[0].weight.dtype)]


def case_a_dynamic_loss_scale():
    scaler, scales = amp.DynamicLossScaler(8, 2, 2), []
    for gradient in (1.0, 1.0, 1.0, np.inf, 1.0, 1.0):
        scaler.adjust(amp.all_finite((numbers(2), Tensor([gradient], ms.float32))))
        scales.append(scaler.scale(Tensor(1.0)))
    return arrays(*scales, scaler.unscale((numbers(2),)))


def case_training_with_a_fixed_loss_scale():
    net, manager = network(), amp.FixedLossScaleManager(16, drop_overflow_update=False)
    step = amp.build_train_network(net, nn.SGD(net.trainable_params(), 0.1, loss_scale=16.0), nn.MSELoss(), loss_scale_manager=manager)
    return arrays(*[step(numbers(4, 3), numbers(4, 2)) for _ in range(3)])


def case_cells_added_to_the_private_dict():
    class Chain(nn.Cell):
        def __init__(self, *cells):
            super().__init__()
            for number, cell in enumerate(cells):
                self._cells[str(number)] = cell

        def construct(self, x):
            for cell in self._cells.values():
                x = cell(x)
            return x

    chain = Chain(*network())
    return [arrays(chain(numbers(2, 3))), len(chain.trainable_params())]


def case_cifar_with_only_some_batches():
    for number in (2, 5):
        Path("data_batch_%d.bin" % number).write_bytes((bytes([number]) + bytes(3072)) * 10000)
    labels = [int(label) for _, label in ds.Cifar10Dataset(".", "train", shuffle=False).create_tuple_iterator(output_numpy=True)]
    return [len(labels), labels[0], labels[-1]]


def case_a_row_given_as_a_generator():
    class Rows:
        def __getitem__(self, index):
            return (column[index] for column in (np.arange(2), np.ones(2)))

        def __len__(self):
            return 2

    return list(ds.GeneratorDataset(Rows(), ["a", "b"], shuffle=False).create_tuple_iterator(output_numpy=True))


def case_a_gradient_by_its_position():
    gradients = ops.grad(lambda x: (x * x).sum() / ops.scalar_to_tensor(4), return_ids=True)(numbers(3))
    return arrays(ops.get_grad(gradients, 0), ops.scalar_to_tensor(2.7, ms.int32))


def case_a_schedule_made_of_two():
    class WarmThenCosine(nn.learning_rate_schedule.LearningRateSchedule):
        def __init__(self):
            super().__init__()
            self.rising, self.falling = nn.WarmUpLR(0.5, 2), nn.CosineDecayLR(0.1, 0.5, 4)

        def construct(self, global_step):
            return self.rising(global_step) * self.falling(global_step)

    weight = ms.Parameter(numbers(2), name="w")
    optimizer, seen = nn.SGD([weight], WarmThenCosine()), []
    for _ in range(7):
        optimizer((ops.ones(2),))
        seen.append(weight.asnumpy().copy())
    return seen
