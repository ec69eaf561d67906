"""The settings and masks of the attention layers, with the answers of PyTorch 2.13."""

import sys
import zlib

import numpy as np

if "teachflow" in sys.modules:
    from teachflow import Tensor, gradients, nn

    array = np.array
else:
    from torch import nn
    from torch import tensor as Tensor
    from torch.autograd import grad as gradients

    def array(tensor):
        return tensor.detach().numpy().copy()


def numbers(*shape, seed=0):
    return np.random.RandomState(seed).uniform(-1, 1, shape).astype("float32")


def settled(model):
    """The model, with weights that depend only on their names and shapes."""
    state = model.state_dict()
    for name, weight in model.named_parameters():
        state[name] = Tensor(numbers(*weight.shape, seed=zlib.crc32(name.encode())))
    model.load_state_dict(state)
    return model


def heads(**settings):
    return lambda: nn.MultiheadAttention(4, 2, **settings)


def layer(**settings):
    return lambda: nn.TransformerEncoderLayer(4, 2, 3, **{"dropout": 0.0, **settings})


X, MEMORY = numbers(3, 2, 4), numbers(5, 2, 4, seed=1)
LATER = ~np.tri(3, dtype=bool)
PADDING = np.array([[False, True, False], [False, False, True]])
EACH_HEAD = (numbers(4, 3, 3) > 0) & ~np.eye(3, dtype=bool)

# Each is a function that makes the layer, and its arguments.
LAYERS = {
    "time_first": (heads(), X, MEMORY, MEMORY * 2),
    "one_sequence": (heads(), X[:, 0], X[:, 1], X[:, 0], PADDING[0], True, np.stack([LATER, LATER.T]), False),
    "other_widths": (heads(kdim=3, vdim=2, bias=False), X, MEMORY[..., :3], MEMORY[..., 2:]),
    "each_heads_weights": (heads(), X, X, X, PADDING, True, LATER, False),
    "no_weights": (heads(), X, X, X, None, False, LATER, True, True),
    "a_mask_for_each_head": (heads(), X, X, X, None, True, EACH_HEAD, False),
    "added_masks": (heads(), X, X, X, numbers(2, 3), True, np.float32(np.where(LATER, -np.inf, 0))),
    "masks_of_two_kinds": (heads(), X, X, X, PADDING, True, numbers(3, 3)),
    "no_dropout_in_testing": (lambda: heads(dropout=0.5)().eval(), X, X, X),
    "all_dropped_in_training": (heads(dropout=1.0), X, X, X),
    "encoder_with_masks": (layer(), X, LATER, PADDING),
    "encoder_norm_first": (layer(norm_first=True, activation="gelu", layer_norm_eps=0.1), X),
    "encoder_of_one_sequence": (layer(bias=False, activation=nn.Tanh()), X[:, 0], LATER, None, True),
    "encoder_stack": (lambda: nn.TransformerEncoder(layer()(), 2, nn.LayerNorm(4), False), X, LATER, PADDING),
}


def tensors(arguments):
    return [Tensor(x) if isinstance(x, np.ndarray) else x for x in arguments]


def as_case(make, *arguments):
    def case():
        model = settled(make())
        results = model(*tensors(arguments))
        results = results if isinstance(results, tuple) else (results,)
        loss = sum((y * Tensor(numbers(*y.shape, seed=9))).sum() for y in results if y is not None)
        names, weights = zip(*model.named_parameters())
        found = map(array, gradients(loss, list(weights)))
        return [y if y is None else array(y) for y in results], list(zip(names, found))

    return case


globals().update({f"case_{name}": as_case(*entry) for name, entry in LAYERS.items()})


def case_first_values():
    state = nn.MultiheadAttention(64, 4).state_dict()
    return {name: round(float(abs(array(value)).max()), 3) for name, value in state.items()}


def case_copies_start_alike():
    first, second = nn.TransformerEncoder(layer()(), 2, None, False).layers
    return bool((array(first.linear1.weight) == array(second.linear1.weight)).all())


def case_printed():
    return repr(nn.TransformerEncoder(layer()(), 2, None, False)).replace("NonDynamicallyQuantizable", "")


def refuses_heads_that_do_not_divide_the_width():
    nn.MultiheadAttention(4, 3)


def refuses_another_activation():
    layer(activation="tanh")()


def refuses_a_wrong_width():
    heads()()(*tensors([X[..., :3]] * 3))


def refuses_more_keys_than_values():
    heads()()(*tensors([X, MEMORY, X]))


def refuses_batches_that_differ():
    heads()()(*tensors([X, X[:, :1], X[:, :1]]))


def refuses_a_batch_of_queries_for_one_sequence():
    heads()()(*tensors([X, X[:, 0], X[:, 0]]))


def refuses_padding_in_the_other_layout():
    heads()()(*tensors([X, X, X, PADDING.T]))


def refuses_a_mask_of_integers():
    heads()()(*tensors([X, X, X, PADDING.astype("int64")]))


def refuses_a_mask_for_each_sample_only():
    heads()()(*tensors([X, X, X, None, True, EACH_HEAD[:2]]))
