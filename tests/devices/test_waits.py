"""Which ops reach across to the host while a Program runs? These, and no others."""

from collections import Counter, defaultdict
from importlib import import_module

import numpy as np
import pytest

import teachflow as flow
from teachflow.core.watch import Observer
from tests.ops.test_table import CASES, everything, in_a_program
from tests.support.places import StrictPlace
from tests.support.strict_arrays import counting

# docs/gpu.md has the same table. Each row lists what may cross, and the ops that it may cross in.
REASONS = {
    "a check of indices, divisors or exponents": ({"waits"}, """cross_entropy one_hot power crf_loss
        softmax_cross_entropy index unindex patch take take_nd untake_nd put_nd floor_divide
        remainder"""),
    "a check of probabilities": ({"waits"}, "binary_cross_entropy"),
    "a check that a total of small integers fits": ({"waits"}, "sum cumsum prod"),
    "a decision": ({"waits"}, """cond cond_grad while while_grad list_write list_read list_clear
        list_read_or_zeros list_stack"""),
    "a shape that depends on values": ({"waits", "to_host", "to_device"}, """arange positions
        first_places top_positions_by_tensor dynamic_fill dynamic_reshape offsets shape_of
        rows_of"""),
    "the row numbers of sequences": ({"to_device"}, """gru gru_grad lstm lstm_grad sequence_pool
        sequence_pool_grad sequence_softmax sequence_softmax_grad sequence_context
        sequence_context_grad crf_loss crf_loss_grad viterbi by_position by_sequence owners"""),
    "a count of the numbers to draw again": ({"waits"}, "truncated_normal"),
    "TensorFlow's random numbers": ({"to_device"}, "philox_uniform"),
    "Python code": ({"to_host"}, "tap"),
}  # fmt: skip


class Customs(Observer):
    """Notes what crosses during each op. A loop or a branch answers for its body too."""

    def __init__(self):
        self.crossings, self._open = defaultdict(Counter), []

    def op_started(self):
        counter = counting()
        self._open.append((counter, counter.__enter__()))

    def ran(self, node, inputs, outputs):
        counter, transfers = self._open.pop()
        counter.__exit__(None, None, None)
        self.crossings[node.op.name] |= transfers


def test_every_crossing_has_a_reason():
    with Customs() as customs:
        for case in CASES:
            in_a_program(everything(case), case.inputs, StrictPlace())
    allowed = {(op, how) for ways, ops in REASONS.values() for op in ops.split() for how in ways}
    seen = {(op, how) for op, transfers in customs.crossings.items() for how in transfers}
    assert ("take", "waits") in seen
    assert seen - allowed == set()


@pytest.mark.parametrize("layer", ["dynamic_gru", "dynamic_lstm"])
def test_a_recurrent_step_sends_no_more_for_longer_sentences(layer):
    flow.enable()
    fluid, place = import_module("paddle.fluid"), StrictPlace()
    words = fluid.data("words", [None, 12], lod_level=1)
    states = getattr(fluid.layers, layer)(fluid.layers.fc(words, 12), 4 if "gru" in layer else 12)
    loss = fluid.layers.mean(states if "gru" in layer else states[0])
    fluid.optimizer.Adam().minimize(loss)
    executor = fluid.Executor(place)
    executor.run(fluid.default_startup_program())

    def transfers_for(lengths):
        batch = fluid.create_lod_tensor(np.ones((sum(lengths), 12), "float32"), [lengths], place)
        with counting() as transfers:
            executor.run(feed={"words": batch}, fetch_list=[loss])
        return transfers

    _, short, long = map(transfers_for, [[2, 3], [2, 3], [40, 25]])
    assert short == long
    assert (long["to_host"], long["waits"]) == (1, 0)
