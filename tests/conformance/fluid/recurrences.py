"""Loops over sequences, beam search and the CRF: trained, and loaded from models that Paddle saved.

`python recurrences.py` writes those models again, under the real Paddle.
"""

import contextlib
import os

import numpy as np
import paddle.fluid as fluid
from paddle.fluid import layers

PLACE = fluid.CPUPlace()
FILES = os.path.join(os.path.dirname(os.path.abspath(__file__)), "files")


@contextlib.contextmanager
def isolated():
    with fluid.program_guard(fluid.Program(), fluid.Program()):
        with fluid.scope_guard(fluid.Scope()), fluid.unique_name.guard():
            yield


def values(*shape, seed=0):
    return np.random.RandomState(seed).uniform(-1, 1, shape).astype("float32")


def integers(limit, *shape, seed=0):
    return np.random.RandomState(seed).randint(limit, size=shape).astype("int64")


def start():
    """Run the startup program, then give every parameter fixed values."""
    exe = fluid.Executor(PLACE)
    exe.run(fluid.default_startup_program())
    found = sorted(fluid.default_main_program().all_parameters(), key=lambda p: p.name)
    for seed, p in enumerate(found, 31):
        fluid.global_scope().find_var(p.name).get_tensor().set(values(*p.shape, seed=seed), PLACE)
    return exe


def ragged(array, lengths):
    return fluid.create_lod_tensor(array, [lengths], PLACE)


def plain(results):
    return [[np.array(x), x.lod()] for x in results]


def trained(outputs, feed):
    """The outputs on three steps of descent, and the names and shapes of the parameters."""
    loss = layers.sums([layers.mean(layers.square(x - 0.3)) for x in outputs])
    fluid.optimizer.SGD(0.3).minimize(loss)
    exe, parameters = start(), fluid.default_main_program().all_parameters()
    runs = [plain(exe.run(feed=feed, fetch_list=outputs, return_numpy=False)) for _ in range(3)]
    return runs, sorted((p.name, list(p.shape)) for p in parameters)


def predicted(outputs, feed):
    return plain(start().run(feed=feed, fetch_list=outputs, return_numpy=False))


# Each network returns its outputs and a feed.


def attention():
    source, target = [fluid.data(name, [None, 2], lod_level=1) for name in ("source", "target")]
    encoded, embedded = layers.fc(source, 3, act="tanh"), layers.fc(target, 2)
    boot, rnn = layers.sequence_last_step(encoded), layers.DynamicRNN()
    with rnn.block():
        word, whole = rnn.step_input(embedded), rnn.static_input(encoded)
        state, total = rnn.memory(boot, need_reorder=True), rnn.memory(shape=[2], value=0.5)
        query = layers.sequence_expand(layers.fc(state, 3), whole)
        weights = layers.sequence_softmax(layers.fc(layers.tanh(whole + query), 1))
        weighted = layers.elementwise_mul(whole, layers.reshape(weights, [-1]), axis=0)
        fresh = layers.fc([word, layers.sequence_pool(weighted, "sum")], 3, act="tanh")
        rnn.update_memory(state, fresh)
        rnn.update_memory(total, total + word)
        rnn.output(fresh, total * word)
    return rnn(), {"source": ragged(values(8, 2), [3, 1, 4]), "target": ragged(values(7, 2, seed=1), [2, 4, 1])}


def static_rnn():
    x, rnn = layers.fc(fluid.data("x", [4, None, 2]), 2, num_flatten_dims=2), layers.StaticRNN()
    with rnn.step():
        word = rnn.step_input(x)
        state = rnn.memory(shape=[-1, 3], batch_ref=word, init_value=0.25)
        fresh = layers.fc([word, state], 3, act="tanh")
        rnn.update_memory(state, fresh)
        rnn.step_output(fresh)
    return [rnn()], {"x": values(4, 2, 2)}


def cells():
    x, lengths = fluid.data("x", [None, None, 2]), fluid.data("lengths", [None], "int64")
    x, first = layers.fc(x, 2, num_flatten_dims=2), layers.fc(layers.reduce_sum(x, 1), 3)
    gru, last = layers.rnn(layers.GRUCell(3, fluid.ParamAttr("own")), x, first, lengths, is_reverse=True)
    lstm, (hidden, cell) = layers.rnn(layers.LSTMCell(2), gru, None, lengths)
    return [lstm, last, hidden, cell], {"x": values(3, 4, 2), "lengths": np.array([2, 4, 1])}


def beam_search(end=1, longest=5):
    class Cell(layers.RNNCell):
        inner = layers.LSTMCell(3)

        def call(self, inputs, states, context):
            return self.inner(layers.concat([inputs, context], 1), states)

    def embedding(ids):
        return fluid.embedding(ids, [6, 2], param_attr="table")

    x = fluid.data("x", [None, 3])
    decoder = layers.BeamSearchDecoder(Cell(), 0, end, 3, embedding, lambda h: 4 * layers.fc(h, 6, 2))
    context = layers.BeamSearchDecoder.tile_beam_merge_with_batch(x, 3)
    ids, state, lengths = layers.dynamic_decode(decoder, [x, x * 2], longest, return_length=True, context=context)
    return [ids, state.log_probs, state.lengths, lengths], {"x": values(2, 3)}


def counting_loop():
    x, one = fluid.data("x", [None, 2]), layers.ones([1], "int64")
    step, items = layers.zeros([1], "int64"), layers.array_write(x, layers.zeros([1], "int64"))

    def body(i, a, b):
        fresh = layers.fc(a + b, 2, act="tanh")
        layers.array_write(fresh, i + one, items)
        return i + one, b * 1, fresh

    _, a, b = layers.while_loop(lambda i, a, b: i < 3, body, [step, x * 1, x * 2])
    return [a, b, layers.array_read(items, one), layers.array_length(items)], {"x": values(3, 2)}


def tagger():
    scores, tags = layers.fc(fluid.data("x", [None, 2], lod_level=1), 4), fluid.data("tags", [None, 1], "int64", 1)
    cost, moves = layers.linear_chain_crf(scores, tags, "moves"), fluid.ParamAttr("moves")
    outputs = [cost, layers.crf_decoding(scores, moves), layers.crf_decoding(scores, moves, tags)]
    return outputs, {"x": ragged(values(9, 2), [3, 1, 5]), "tags": ragged(integers(4, 9, 1), [3, 1, 5])}


NETWORKS = [attention, static_rnn, cells, beam_search, counting_loop, tagger]


def save(network, folder):
    outputs, feed = network()
    fluid.io.save_inference_model(folder, sorted(feed), outputs, start(), params_filename="values")
    return feed


def loaded(folder, feed):
    exe = fluid.Executor(PLACE)
    with fluid.scope_guard(fluid.Scope()):
        program, _, targets = fluid.io.load_inference_model(folder, exe, params_filename="values")
        return plain(exe.run(program, feed, targets, return_numpy=False))


def case_decoder_with_attention():
    return trained(*attention())


def case_static_rnn():
    return trained(*static_rnn())


def case_cells_over_a_padded_batch():
    return trained(*cells())


def case_cell_that_is_time_major():
    x = fluid.data("x", [4, None, 2])
    return predicted(list(layers.rnn(layers.GRUCell(3), x, time_major=True)), {"x": values(4, 2, 2)})


def case_memory_that_is_not_reordered():
    x, init, rnn = fluid.data("x", [None, 1], lod_level=1), fluid.data("init", [None, 1]), layers.DynamicRNN()
    with rnn.block():
        word, state = rnn.step_input(x), rnn.memory(init)
        rnn.update_memory(state, state + word)
        rnn.output(state * 1)
    return predicted([rnn()], {"x": ragged(values(5, 1), [2, 3]), "init": values(2, 1, seed=1)})


def case_beam_search_with_each_word_as_its_end():
    found = []
    for end in range(6):
        with isolated():
            found.append(predicted(*beam_search(end)))
    return found


def case_crf():
    outputs, feed = tagger()
    return trained(outputs[:1], feed)


def case_crf_on_a_padded_batch():
    x, tags, lengths = fluid.data("x", [None, 4, 2]), fluid.data("tags", [None, 4], "int64"), fluid.data("n", [None, 1], "int64")
    scores, moves = layers.fc(x, 3, 2), fluid.ParamAttr("moves")
    feed = {"x": values(3, 4, 2), "tags": integers(3, 3, 4), "n": np.array([[2], [4], [1]])}
    cost = layers.linear_chain_crf(scores, tags, moves, lengths)
    best = [layers.crf_decoding(scores, moves, length=lengths), layers.crf_decoding(scores, moves, tags, lengths)]
    return predicted(best, feed), trained([cost], feed)


def case_models_saved_and_loaded():
    found = {}
    for network in NETWORKS:
        with isolated():
            found[network.__name__] = loaded(network.__name__, save(network, network.__name__))
    return found


def case_models_that_paddle_saved():
    found = {}
    for network in NETWORKS:
        with isolated():
            found[network.__name__] = loaded(os.path.join(FILES, network.__name__), network()[1])
    return found


def case_switch():
    step, rate = fluid.data("step", [1]), layers.create_global_var([1], 0.0, "float32", persistable=True)
    with layers.Switch() as switch:
        for limit, value in (2, 0.1), (5, 0.01):
            with switch.case(step < limit):
                layers.assign(layers.fill_constant([1], "float32", value), rate)
        with switch.default():
            layers.assign(step * 2, rate)
    exe = start()
    return [exe.run(feed={"step": np.float32([n])}, fetch_list=[rate])[0] for n in (0, 7, 3)]


def refuses_step_input_outside_the_block():
    layers.DynamicRNN().step_input(fluid.data("x", [None, 1], lod_level=1))


def refuses_decoding_without_its_crf():
    layers.crf_decoding(fluid.data("x", [None, 3], lod_level=1), fluid.ParamAttr("moves"))


def refuses_a_tag_out_of_range():
    outputs, feed = tagger()
    predicted(outputs, dict(feed, tags=ragged(integers(4, 9, 1) + 3, [3, 1, 5])))


if __name__ == "__main__":
    from paddle.fluid.proto import framework_pb2

    for network in NETWORKS:
        with isolated():
            save(network, os.path.join(FILES, network.__name__))
        with open(os.path.join(FILES, network.__name__, "__model__"), "r+b") as file:
            model = framework_pb2.ProgramDesc.FromString(file.read())
            model.ClearField("op_compatible_map")
            for attr in (a for block in model.blocks for op in block.ops for a in op.attrs):
                if attr.name == "op_callstack":  # the traceback of whoever saved it
                    attr.ClearField("strings")
            file.seek(0)
            file.truncate()
            file.write(model.SerializeToString())
