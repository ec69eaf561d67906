"""Pictures, projections, groups and the CRF, against v2's equations written out in NumPy."""

import io
import itertools
import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose

import teachflow as flow
from teachflow.dialects.paddle import v2 as paddle

layer, networks, act, kinds = paddle.layer, paddle.networks, paddle.activation, paddle.data_type
SOURCES, TARGETS = [[2, 3], [4, 1, 0, 2], [3]], [[0, 2, 3], [0, 4], [0, 3, 3, 2]]


def numbers(*shape, seed=0):
    return np.random.default_rng(seed).uniform(-1, 1, shape).astype("float32")


def vector(size, name="x", **sides):
    return layer.data(name, kinds.dense_vector(size), **sides)


def words(name):
    return layer.data(name, kinds.integer_value_sequence(5))


def random_parameters(output):
    parameters = paddle.parameters.create(output)
    for seed, name in enumerate(parameters):
        parameters[name] = numbers(*parameters.get_shape(name), seed=seed)
    return parameters


def predicted(output, *columns):
    parameters = random_parameters(output)
    return paddle.infer(output, parameters, list(zip(*columns))), [
        parameters[n] for n in parameters
    ]


def trained(cost, samples, parameters=None, passes=1, **settings):
    parameters, events = parameters or random_parameters(cost), []
    trainer = paddle.trainer.SGD(cost, parameters, paddle.optimizer.Momentum(**settings))
    trainer.train(lambda: [samples], passes, events.append)
    return parameters, [e for e in events if isinstance(e, paddle.event.EndIteration)]


def close(got, expected):
    assert_allclose(got, expected, rtol=1e-4, atol=1e-5)


def softmax(x):
    return np.exp(x) / np.exp(x).sum()


def test_a_convolution_takes_its_sizes_across_and_then_down():
    x = numbers(2, 2, 4, 5)
    conv = layer.img_conv(vector(40, height=4, width=5), (3, 2), 2, groups=2, stride=2, stride_y=1)
    got, (w, b) = predicted(conv, x.reshape(2, -1))
    windows = sliding_window_view(x, (2, 3), (2, 3))[:, :, :, ::2]
    expected = np.einsum("ncijuv,cuv->ncij", windows, w.reshape(2, 2, 3)) + b[:, None]
    close(got, np.maximum(expected, 0).reshape(2, -1))
    assert conv.num_filters == 2


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [4, 5, 7, 8]),
        ({"ceil_mode": False}, [4]),
        ({"pool_type": paddle.pooling.Avg()}, [2, 3.5, 6.5, 8]),
        ({"pool_type": paddle.pooling.CudnnAvg(), "exclude_mode": False}, [2, 1.75, 3.25, 2]),
    ],
)
def test_a_last_window_hangs_over(settings, expected):
    pool = layer.img_pool(vector(9), 2, stride=2, **settings)
    close(predicted(pool, [np.arange(9.0)])[0], [expected])


def test_a_picture_of_one_pixel_can_still_be_halved():
    close(predicted(layer.img_pool(vector(2), 2, None, 2, stride=2), [[-3, 4]])[0], [[-3, 4]])


def test_cmrnorm_divides_its_scale_by_its_size():
    x = numbers(1, 4)
    got, _ = predicted(layer.img_cmrnorm(vector(4), 3, 0.6, num_channels=4), x)
    close(got, x / (1 + 0.2 * np.convolve(x[0] ** 2, [1, 1, 1], "same")) ** 0.75)


def test_batch_norm_keeps_moving_averages_from_zero_and_predicts_with_them():
    x, out = numbers(6, 2, 4), layer.batch_norm(vector(8), act.Linear(), "bn", num_channels=2)
    cost = layer.sum_cost(out)
    parameters, _ = trained(
        cost, [[row] for row in x], paddle.parameters.create(cost), learning_rate=0
    )
    mean, variance = 0.1 * x.mean((0, 2)), 0.1 * x.var((0, 2))
    close([parameters[f"_bn.w{i}"] for i in range(3)], [[1, 1], mean, variance])
    expected = (x - mean[:, None]) / np.sqrt(variance[:, None] + 1e-5)
    for _ in range(2):
        close(paddle.infer(out, parameters, [[row] for row in x]), expected.reshape(6, 8))


def test_a_vgg_block_has_v2s_parameters():
    block = networks.img_conv_group(vector(48), [2, 4], 2, 3, conv_with_batchnorm=[True, False])
    parameters = paddle.parameters.create(layer.addto([block, block]))
    assert {name: parameters.get_shape(name) for name in parameters} == {
        "___conv_0__.w0": (1, 54),
        "___conv_0__.wbias": (2, 1),
        **{f"___batch_norm_0__.w{end}": (1, 2) for end in [0, 1, 2, "bias"]},
        "___conv_1__.w0": (1, 72),
        "___conv_1__.wbias": (4, 1),
    }
    assert layer.concat([block, block]).num_filters == 8


def test_mixed_adds_up_its_projections():
    x, y, a, b = vector(3), vector(2, "y"), numbers(4, 3), numbers(4, 2, seed=9)
    with layer.mixed(bias_attr=True, act=act.Exp()) as mixed:
        mixed += layer.full_matrix_projection(x)
        mixed += layer.identity_projection(layer.slope_intercept(x, slope=2, intercept=1), 1)
        mixed += layer.trans_full_matrix_projection(x)
        mixed += layer.dotmul_projection(y)
        mixed += layer.dotmul_operator(y, y, 3)
    got, (w0, w2, w3, bias) = predicted(mixed, a, b)
    close(got, np.exp(a @ w0 + 2 * a[:, 1:] + 1 + a @ w2.T + b * w3 + 3 * b * b + bias))
    assert list(paddle.parameters.create(mixed))[1] == "___mixed_0__.w2"


def test_sparse_vectors_are_written_out():
    ones = layer.data("ones", kinds.sparse_binary_vector(3))
    pairs = layer.data("pairs", kinds.sparse_float_vector(3))
    got, _ = predicted(layer.concat([ones, pairs]), [[2, 0], []], [[], [(1, 0.5)]])
    close(got, [[1, 0, 1, 0, 0, 0], [0, 0, 0, 0, 0.5, 0]])
    with pytest.raises(flow.TeachflowError, match="from 0 to 2, but got 3"):
        predicted(layer.addto(ones), [[3]])
    with pytest.raises(flow.TeachflowError, match="pairs"):
        predicted(layer.addto(pairs), [[1, 2, 0]])


def test_sparse_inputs_train_as_their_dense_rows_do():
    def weights_after(kind, rows):
        flow.reset()
        cost = layer.sum_cost(layer.fc(layer.data("x", kind(4)), 2))
        parameters = random_parameters(cost)
        trainer = paddle.trainer.SGD(cost, parameters, paddle.optimizer.Momentum(learning_rate=0.5))
        trainer.train(lambda: [[(row,) for row in rows], [(rows[1],)]])
        return np.concatenate([parameters[name].ravel() for name in parameters])

    sparse = [[(3, 0.5), (0, 2), (3, 1)], [], [(0, -1)]]
    dense = [[2, 0, 0, 1.5], [0, 0, 0, 0], [-1, 0, 0, 0]]
    close(weights_after(kinds.sparse_vector, sparse), weights_after(kinds.dense_vector, dense))


def test_fc_never_writes_a_sparse_input_out():
    output = layer.fc(layer.data("x", kinds.sparse_binary_vector(100_000)), 1, bias_attr=False)
    tracemalloc.start()
    got, [weight] = predicted(output, [[n, 99_999] for n in range(500)])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    close(got, np.tanh(weight[:500] + weight[-1]))
    assert peak < 50e6  # the dense rows would take 200 MB


def test_costs():
    p, several = vector(3), layer.data("several", kinds.sparse_binary_vector(3))
    one = vector(1, "one")
    got, _ = predicted(
        layer.multi_binary_label_cross_entropy_cost(p, several), [[0.2, 0.7, 0.6]], [[1]]
    )
    close(got, [[-np.log(0.8 * 0.7 * 0.4)]])
    cosine = layer.cos_sim(p, several, scale=5)
    got, _ = predicted(layer.rank_cost(cosine, one, one), [[3, 4, 0]], [[1]], [[1]])
    close(got, [[np.log1p(np.exp(1 - 4))]])


@pytest.mark.parametrize(("limit", "coeff", "gradient"), [(None, 0.25, -3), (2, 1, -2)])
def test_coeff_and_error_clipping_change_only_the_gradient(limit, coeff, gradient):
    extra, zero = (
        paddle.attr.Extra(error_clipping_threshold=limit),
        paddle.attr.Param(initial_std=0),
    )
    out = layer.fc(vector(1), 1, act.Linear(), "out", zero, False, extra)
    cost = layer.mse_cost(out, vector(1, "y"), coeff=coeff)
    parameters, [event] = trained(cost, [([1], [6])], paddle.parameters.create(cost))
    close([event.cost, *parameters.get_grad("_out.w0")], [36, gradient])


@pytest.mark.parametrize(
    ("schedule", "a", "b", "rates"),
    [
        ("constant", 1, 1, [1, 1, 1]),
        ("discexp", 0.5, 3, [1, 0.5, 0.25]),
        ("exp", 0.25, 4, [0.5, 0.25, 0.125]),
        ("linear", 0.2, 0.1, [0.6, 0.2, 0.1]),
        ("caffe_poly", 4, 2, [0.25, 0, 0]),
        ("manual", 0, 0, [0.3, 0.1, 0.1]),
        ("pass_manual", 0, 0, [1, 1, 0.3]),
    ],
)
def test_schedules_count_samples(schedule, a, b, rates):
    cost = layer.sum_cost(layer.fc(vector(1), 1, act.Linear(), bias_attr=False))
    settings = {"learning_rate_decay_a": a, "learning_rate_decay_b": b, "learning_rate": 1}
    settings |= {"learning_rate_schedule": schedule, "learning_rate_args": "1:1,2:0.3,3:0.1"}
    _, events = trained(cost, [[[1]], [[1]]], passes=4, **settings)
    close(-np.diff([event.cost for event in events]) / 2, rates)


def test_a_cost_among_the_extra_layers_is_lowered_but_not_reported():
    x, y = vector(1), vector(1, "y")
    main, extra = (
        layer.square_error_cost(layer.fc(x, 1, act.Linear(), name=name, bias_attr=False), y)
        for name in ("main", "extra")
    )
    parameters, seen = paddle.parameters.create([main, extra]), []
    parameters["_main.w0"] = parameters["_extra.w0"] = np.ones((1, 1), "float32")
    trainer = paddle.trainer.SGD(
        main, parameters, paddle.optimizer.Momentum(learning_rate=0.1), extra
    )
    trainer.train(lambda: [[([1], [0]), ([1], [0])]], event_handler=seen.append)
    assert [event.cost for event in seen if isinstance(event, paddle.event.EndIteration)] == [1]
    assert_allclose([parameters["_main.w0"], parameters["_extra.w0"]], 0.6, rtol=1e-6)


def test_auc_is_the_share_of_pairs_in_the_right_order():
    x, label = vector(1), layer.data("label", kinds.integer_value(2))
    paddle.evaluator.auc(x, label, "auc")
    samples = list(zip([[0.1], [0.4], [0.4], [0.9], [0.3]], [0, 1, 0, 1, 1]))
    _, [event] = trained(layer.sum_cost(layer.fc(x, 1)), samples)
    close(event.metrics["auc"], 4.5 / 6)


def test_a_crf_learns_its_tags_and_counts_the_wrong_ones():
    scores, tags, moves = layer.embedding(words("words"), 5), words("tags"), paddle.attr.Param("m")
    cost = layer.crf(scores, tags, 5, param_attr=moves)
    wrong = layer.crf_decoding(scores, 5, tags, moves)
    paddle.evaluator.sum(wrong, "wrong")
    samples, parameters = [(ids, [4 - i for i in ids]) for ids in SOURCES], random_parameters(cost)
    trainer = paddle.trainer.SGD(cost, parameters, paddle.optimizer.Adam(learning_rate=0.2), wrong)
    assert trainer.test(lambda: [samples]).metrics["wrong"] > 0.3
    trainer.train(lambda: [samples], 30)
    assert trainer.test(lambda: [samples]).metrics["wrong"] == 0
    for output in wrong, layer.crf_decoding(scores, 5, param_attr=moves):
        assert list(paddle.infer(output, parameters, samples[:2], field="id")) == [2, 1, 0, 3, 4, 2]


@pytest.mark.parametrize("reverse", [False, True])
def test_a_group_of_gru_steps_trains_as_grumemory_does(reverse):
    x = layer.embedding(words("words"), 6)
    own = {"param_attr": paddle.attr.Param("w"), "bias_attr": paddle.attr.Param("b")}
    group = layer.recurrent_group(
        lambda row: layer.gru_step(row, layer.memory("h", 2), name="h", **own), x, reverse
    )
    ends = []
    for states in group, layer.grumemory(x, reverse=reverse, **own):
        cost = layer.sum_cost(layer.addto(states, act.Square()))
        parameters, _ = trained(cost, [[ids] for ids in SOURCES], passes=3, learning_rate=0.1)
        ends.append(np.concatenate([parameters[name] for name in parameters]))
    close(*ends)


def translator(generating=False, **search):
    encoded = layer.embedding(words("source"), 3, "encoded")
    boot = layer.first_seq(encoded)

    def step(whole, word):
        context = networks.simple_attention(whole, whole, layer.memory("h", 3, boot))
        state = layer.fc([context, word], 3, name="h", bias_attr=False)
        return layer.fc(state, 5, act.Softmax(), "out", bias_attr=False)

    if generating:
        inputs = [layer.StaticInput(encoded), layer.GeneratedInput(5, "table", 2)]
        return layer.beam_search(step, inputs, 0, 1, name="decoder", **search)
    target = layer.embedding(words("target"), 2, param_attr=paddle.attr.Param("table"))
    return layer.recurrent_group(step, [layer.StaticInput(encoded), target], name="decoder")


def plain_translator(parameters, source, target):
    def own(name, number=0):
        return parameters[f"_{name}@decoder.w{number}"].astype("float64")

    encoded, rows = parameters["_encoded.w0"][source], []
    state = encoded[0]
    for word in parameters["table"][target]:
        both = np.tanh(encoded + state @ own("__simple_attention_0___transform"))
        context = softmax(both @ own("__simple_attention_0___softmax")[:, 0]) @ encoded
        state = np.tanh(context @ own("h") + word @ own("h", 1))
        rows.append(softmax(state @ own("out")))
    return np.array(rows)


def test_a_decoder_with_attention_sees_its_own_source():
    parameters = random_parameters(output := translator())
    expected = [plain_translator(parameters, *pair) for pair in zip(SOURCES, TARGETS)]
    close(paddle.infer(output, parameters, list(zip(SOURCES, TARGETS))), np.concatenate(expected))


def test_a_decoders_gradients_match_finite_differences():
    cost = layer.classification_cost(translator(), words("next"))
    samples, start = list(zip(SOURCES, TARGETS, TARGETS)), random_parameters(cost)
    found, _ = trained(cost, samples, learning_rate=0)
    for name in start:
        value, way, totals = start[name], numbers(*start.get_shape(name), seed=7), []
        for moved in value + 0.01 * way, value - 0.01 * way, value:
            start[name] = moved
            totals.append(paddle.infer(cost, start, samples).sum())
        slope = (totals[0] - totals[1]) / 0.02
        assert_allclose(found.get_grad(name) @ way.ravel(), slope, rtol=0.01, atol=2e-4)


def test_a_wide_beam_finds_the_likeliest_sentences():
    parameters = random_parameters(
        output := translator(True, beam_size=20, max_length=3, num_results_per_sample=2)
    )
    scores, ids = paddle.infer(output, parameters, [[s] for s in SOURCES], field=["prob", "id"])
    paths = [p for n in (1, 2, 3) for p in itertools.product(range(5), repeat=n)]
    paths = [p for p in paths if 1 not in p[:-1] and (p[-1] == 1 or len(p) == 3)]
    expected = []
    for source, row in zip(SOURCES, scores):
        chances = {p: plain_translator(parameters, source, [0, *p[:-1]]) for p in paths}
        logs = {p: np.log(rows[range(len(p)), p]).sum() for p, rows in chances.items()}
        best = sorted(paths, key=logs.get, reverse=True)[:2]
        close(row, [logs[p] for p in best])
        expected += [x for p in best for x in (len(p), *p, -1)]
    assert list(ids) == expected


def test_both_directions_end_at_opposite_ends():
    x = layer.embedding(words("words"), 3)
    parameters = random_parameters(
        both := networks.bidirectional_gru(x, 2, "b", fwd_act=act.Relu())
    )
    graph = paddle.topology.Topology(both)
    forward, backward = (
        paddle.infer(graph.get_layer(name), parameters, [SOURCES[1:2]]) for name in ("b_fw", "b_bw")
    )
    close(paddle.infer(both, parameters, [SOURCES[1:2]]), [[*forward[-1], *backward[0]]])
    assert forward.min() >= 0 > backward.min()


def test_a_saved_topology_predicts_without_its_layers():
    output, file = layer.batch_norm(layer.dropout(translator(), 0.5)), io.BytesIO()
    parameters, samples = random_parameters(output), list(zip(SOURCES, TARGETS))
    parameters["___batch_norm_0__.w2"] = np.ones((1, 5))
    expected = paddle.infer(output, parameters, samples)
    paddle.topology.Topology(layers=output).serialize_for_inference(file)
    assert 'name: "decoder" type: "recurrent_group" size: 5' in str(layer.parse_network(output))
    flow.reset()
    loaded = paddle.inference.Inference(parameters, fileobj=io.BytesIO(file.getvalue()))
    close(loaded.infer(samples), expected)
    for content in file.getvalue()[:-40], pickle.dumps({"protobin": b""}):
        with pytest.raises(flow.TeachflowError, match="topology"):
            paddle.inference.Inference(parameters, fileobj=io.BytesIO(content))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda x: layer.memory("h", 2), "inside the step"),
        (lambda x: layer.recurrent_group(lambda r: layer.memory("h", 2), x), "no such layer"),
        (lambda x: layer.recurrent_group(lambda r: layer.last_seq(x), x), "StaticInput"),
        (lambda x: layer.recurrent_group(lambda r: r, layer.last_seq(x)), "no sequence"),
        (lambda x: layer.mixed(2, [x]), "projections"),
        (lambda x: layer.mixed(2, layer.identity_projection(x)), "one size"),
        (lambda x: layer.addto([x, layer.fc(x, 2)]), "3 and 2"),
        (lambda x: networks.bidirectional_lstm(x, 2, fwd_sise=1), "sise"),
        (lambda x: paddle.optimizer.Adam(learning_rate_schedule="discexp"), "lacks its settings"),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises(flow.TeachflowError, match=message):
        mistake(layer.embedding(words("words"), 3))
