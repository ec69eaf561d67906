"""Each layer and loss of `teachflow.nn` with its settings, and the answers of PyTorch 2.13.

An answer is how the layer prints, its outputs and gradients in training, its state after that, and
its outputs in testing.
"""

import sys
import zlib

import numpy as np

if "teachflow" in sys.modules:
    from teachflow import Tensor, gradients, nn

    array, variable = np.array, nn.Parameter
else:
    from torch import nn
    from torch import tensor as Tensor
    from torch.autograd import grad as gradients

    def array(tensor):
        return tensor.detach().numpy().copy()

    def variable(values):
        return Tensor(values, requires_grad=True)


def numbers(*shape, seed=0):
    return np.random.RandomState(seed).uniform(-1, 1, shape).astype("float32")


def fractions(*shape, seed=0):
    return np.abs(numbers(*shape, seed=seed))


def flat(nest):
    return [y for x in nest for y in flat(x)] if isinstance(nest, (tuple, list)) else [nest]


def mapped(function, nest):
    return tuple(mapped(function, x) for x in nest) if isinstance(nest, (tuple, list)) else function(nest)


def settled(model):
    """The model, with weights that depend only on their names and shapes."""
    state = model.state_dict()
    for name, weight in model.named_parameters():
        state[name] = Tensor(numbers(*weight.shape, seed=zlib.crc32(name.encode())))
    model.load_state_dict(state)
    return model


PICTURES, ROWS, STEPS, SEQUENCES = numbers(2, 2, 5, 4), numbers(3, 4), numbers(3, 2, 3), numbers(2, 2, 5)
LABELS, WEIGHTS = np.int64([3, 0, 1]), Tensor(fractions(4, seed=3))
H, C = numbers(4, 2, 2, seed=1), numbers(4, 2, 2, seed=2)

# Each is a function that makes the layer, and its inputs.
LAYERS = {
    "linear_on_three_axes": (lambda: nn.Linear(3, 2), STEPS),
    "linear_on_one_row": (lambda: nn.Linear(4, 2, bias=False), ROWS[0]),
    "embedding_with_padding": (lambda: nn.Embedding(4, 2, padding_idx=-1), np.int64([[3, 0], [0, 2]])),
    "identity": (lambda: nn.Identity(3, unused=True), ROWS),
    "flatten_the_middle": (lambda: nn.Flatten(1, 2), numbers(2, 2, 2, 2)),
    "flatten_the_batch": (lambda: nn.Flatten(0, 1), STEPS),
    "unflatten": (lambda: nn.Unflatten(1, (2, -1)), ROWS),
    "conv2d_same": (lambda: nn.Conv2d(2, 1, (2, 3), padding="same", dilation=(1, 2)), PICTURES),
    "conv2d_in_groups": (lambda: nn.Conv2d(2, 4, 3, 2, (1, 0), groups=2, bias=False), PICTURES),
    "conv2d_of_one_picture": (lambda: nn.Conv2d(2, 1, 3, padding="valid"), PICTURES[0]),
    "conv2d_reflecting": (lambda: nn.Conv2d(2, 1, 3, 2, 1, padding_mode="reflect"), PICTURES),
    "conv1d": (lambda: nn.Conv1d(2, 3, 2, stride=2, padding=1), SEQUENCES),
    "conv1d_circular": (lambda: nn.Conv1d(2, 1, 4, padding="same", padding_mode="circular"), SEQUENCES[0]),
    "conv_transpose": (lambda: nn.ConvTranspose2d(2, 2, 3, 2, 1, 1, groups=2), numbers(1, 2, 2, 2)),
    "max_pool": (lambda: nn.MaxPool2d(3, 2, 1), PICTURES),
    "max_pool_ceil": (lambda: nn.MaxPool2d(2, padding=(1, 0), ceil_mode=True), PICTURES),
    "max_pool_indices": (lambda: nn.MaxPool2d((2, 3), return_indices=True, ceil_mode=True), PICTURES[0]),
    "max_pool1d": (lambda: nn.MaxPool1d(2), SEQUENCES),
    "average_pool_padded": (lambda: nn.AvgPool2d(3, 2, 1, ceil_mode=True), PICTURES),
    "average_pool_uncounted": (lambda: nn.AvgPool2d(3, 2, 1, count_include_pad=False), PICTURES),
    "average_pool_ceil": (lambda: nn.AvgPool2d(2, ceil_mode=True), PICTURES),
    "adaptive_pool": (lambda: nn.AdaptiveAvgPool2d((3, None)), PICTURES[0]),
    "global_pool": (lambda: nn.AdaptiveAvgPool2d(1), PICTURES),
    "batch_norm2d": (lambda: nn.BatchNorm2d(2, eps=0.01, momentum=0.3), numbers(2, 2, 2, 2)),
    "batch_norm_averaging": (lambda: nn.BatchNorm1d(2, momentum=None, affine=False), SEQUENCES),
    "batch_norm_untracked": (lambda: nn.BatchNorm1d(2, track_running_stats=False), SEQUENCES),
    "layer_norm_of_two_axes": (lambda: nn.LayerNorm([2, 3], bias=False), STEPS),
    "layer_norm_plain": (lambda: nn.LayerNorm(4, 0.1, elementwise_affine=False), ROWS),
    "dropout_of_all": (lambda: nn.Dropout(1.0), ROWS),
    "dropout2d_of_all": (lambda: nn.Dropout2d(1), numbers(1, 2, 2, 2)),
    "relu": (lambda: nn.Sequential(nn.Tanh(), nn.Linear(4, 4), nn.ReLU(inplace=True)), ROWS),
    "relu6": (nn.ReLU6, ROWS * 20),
    "leaky_relu": (lambda: nn.LeakyReLU(0.2), ROWS),
    "elu": (lambda: nn.ELU(0.5), ROWS),
    "silu": (nn.SiLU, ROWS),
    "gelu": (lambda: nn.GELU("tanh"), ROWS),
    "sigmoid": (nn.Sigmoid, ROWS),
    "softplus": (lambda: nn.Softplus(2.0, 1.0), ROWS),
    "softmax": (lambda: nn.Softmax(dim=0), ROWS),
    "softmax_with_no_axis": (nn.Softmax, STEPS),
    "log_softmax": (lambda: nn.LogSoftmax(dim=-1), ROWS),
    "rnn": (lambda: nn.RNN(3, 2, 2, "relu", bias=False), STEPS),
    "rnn_both_ways": (lambda: nn.RNN(3, 2, bidirectional=True), STEPS, H[:2]),
    "gru_deep": (lambda: nn.GRU(3, 2, 2, batch_first=True, bidirectional=True), numbers(2, 3, 3), H),
    "gru_of_one_sequence": (lambda: nn.GRU(3, 2, batch_first=True), STEPS[:, 0], H[:1, 0]),
    "lstm_deep": (lambda: nn.LSTM(3, 2, 2, bidirectional=True), STEPS, (H, C)),
    "lstm_of_one_sequence": (lambda: nn.LSTM(3, 2, bias=False), STEPS[:, 0]),
    "rnn_cell": (lambda: nn.RNNCell(3, 2, nonlinearity="relu"), STEPS[0], H[0]),
    "gru_cell": (lambda: nn.GRUCell(3, 2, bias=False), STEPS[0, 0]),
    "lstm_cell": (lambda: nn.LSTMCell(3, 2), STEPS[0], (H[0], C[0])),
}
LOSSES = {
    "mse_sum": (lambda: nn.MSELoss(reduction="sum"), ROWS, numbers(3, 4, seed=1)),
    "l1_each": (lambda: nn.L1Loss(reduction="none"), ROWS, numbers(3, 4, seed=1)),
    "smooth_l1": (lambda: nn.SmoothL1Loss(beta=0.5), ROWS, numbers(3, 4, seed=1)),
    "bce_weighted": (lambda: nn.BCELoss(WEIGHTS), fractions(3, 4), fractions(3, 4, seed=1)),
    "bce_with_logits": (lambda: nn.BCEWithLogitsLoss(WEIGHTS, pos_weight=WEIGHTS * 3), ROWS, fractions(3, 4, seed=1)),
    "nll": (lambda: nn.NLLLoss(WEIGHTS, ignore_index=0), ROWS, LABELS),
    "nll_each": (lambda: nn.NLLLoss(reduction="none"), ROWS, np.int64([3, -100, 1])),
    "cross_entropy_weighted": (lambda: nn.CrossEntropyLoss(WEIGHTS), ROWS, np.int64([3, -100, 1])),
    "cross_entropy_ignoring": (lambda: nn.CrossEntropyLoss(ignore_index=0), ROWS, LABELS),
    "cross_entropy_smoothed": (lambda: nn.CrossEntropyLoss(WEIGHTS, ignore_index=0, label_smoothing=0.2), ROWS, LABELS),
    "cross_entropy_of_probabilities": (lambda: nn.CrossEntropyLoss(WEIGHTS, label_smoothing=0.1), ROWS, fractions(3, 4, seed=1)),
    "cross_entropy_for_each_step": (lambda: nn.CrossEntropyLoss(reduction="none"), STEPS, np.int64([[0, 1, 1]] * 3)),
    "cross_entropy_of_one_sample": (lambda: nn.CrossEntropyLoss(reduction="sum"), ROWS[0], np.array(2)),
}


def answer(make, *arrays):
    model = settled(make())
    inputs = mapped(lambda x: variable(x) if x.dtype.kind == "f" else Tensor(x), arrays)
    outputs = flat(model(*inputs))
    floats = [y for y in outputs if "float" in str(y.dtype)]
    loss = sum((y * Tensor(numbers(*y.shape, seed=9 + i))).sum() for i, y in enumerate(floats))
    sources = [x for x in flat(inputs) if "float" in str(x.dtype)] + list(model.parameters())
    found = mapped(array, gradients(loss, sources))
    state = [(name, array(x)) for name, x in model.state_dict().items()]
    return repr(model), mapped(array, outputs), found, state, mapped(array, flat(model.eval()(*inputs)))


for name, entry in {**LAYERS, **LOSSES}.items():
    globals()[f"case_{name}"] = lambda entry=entry: answer(*entry)


def case_bce_of_a_certain_prediction():
    p = variable(np.float32([0, 1, 0, 1]))
    losses = nn.BCELoss(reduction="none")(p, Tensor(np.float32([0, 1, 1, 0])))
    return array(losses), array(gradients(losses.sum(), [p])[0])


def case_containers_print():
    row = nn.ModuleList([nn.ReLU(), nn.Sequential(nn.Tanh()), nn.Sequential(nn.Tanh()), nn.Dropout()])
    table = nn.ModuleDict({"b": row, "a": nn.GRU(2, 3, 2, dropout=0.5)})
    table["c"] = nn.Flatten()
    return repr(table), list(table), "a" in table, len(table), list(table.state_dict())


def case_the_spread_of_first_values():
    layers = nn.Linear(400, 500), nn.Conv2d(50, 400, 4, groups=2), nn.ConvTranspose2d(400, 25, 4), nn.LSTM(300, 100), nn.GRUCell(300, 100)
    weights = [array(next(iter(layer.parameters()))) for layer in layers]
    starts = [nn.init.xavier_uniform_, nn.init.kaiming_uniform_, lambda w: nn.init.kaiming_uniform_(w, mode="fan_out", nonlinearity="tanh")]
    weights += [array(start(nn.Conv2d(100, 200, 3).weight)) for start in starts]
    return [round(float(np.abs(w).max()), 3) for w in weights], round(float(array(nn.Embedding(500, 500).weight).std()), 1)


def case_gains():
    return [float(nn.init.calculate_gain(name)) for name in ("linear", "tanh", "relu", "leaky_relu", "selu")]


def refuses_same_padding_with_a_stride():
    nn.Conv2d(1, 1, 3, stride=2, padding="same")


def refuses_padding_over_half_a_window():
    nn.MaxPool2d(2, padding=2)(Tensor(PICTURES))


def refuses_to_train_batch_norm_on_one_row():
    nn.BatchNorm1d(4)(Tensor(ROWS[:1]))


def refuses_a_state_with_the_batch_first():
    nn.GRU(3, 2, batch_first=True)(Tensor(STEPS), Tensor(numbers(3, 1, 2)))


def refuses_labels_in_a_column():
    nn.CrossEntropyLoss()(Tensor(ROWS), Tensor(LABELS[:, None]))


def refuses_logits_as_probabilities():
    nn.BCELoss()(Tensor(ROWS), Tensor(fractions(3, 4)))
