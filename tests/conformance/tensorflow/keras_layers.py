"""Keras's layers: their results, their gradients, and the shapes of their weights."""

import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers


def numbers(*shape, seed=0):
    return np.random.RandomState(seed).randn(*shape).astype(np.float32)


def pin(layer):
    for index, weight in enumerate(layer.trainable_weights):
        weight.assign(0.4 * numbers(*weight.shape, seed=index + 1))
    return layer


def probe(layer, *inputs, **keywords):
    """The results, and the gradients of their weighted sum, which also tell the weights' shapes."""
    inputs = tf.nest.map_structure(tf.constant, inputs)
    layer(*inputs, **keywords)
    sources = pin(layer).trainable_weights
    with tf.GradientTape() as tape:
        results = tf.nest.flatten(layer(*inputs, **keywords))
        total = sum(tf.reduce_sum(y * numbers(*y.shape, seed=9)) for y in results)
    slopes = tape.gradient(total, sources) if sources else []
    return [y.numpy() for y in results] + [tf.convert_to_tensor(g).numpy() for g in slopes]


PICTURES, STEPS = numbers(1, 5, 4, 2), numbers(2, 4, 2)
WORDS = np.array([[0, 3, 0, 1], [2, 4, 0, 0], [0, 0, 0, 0]])


def case_dense():
    return [
        probe(layers.Dense(2, "tanh"), STEPS),
        probe(layers.Dense(2, use_bias=False), np.arange(6).reshape(2, 3)),
        probe(layers.Dense(1, activation=layers.LeakyReLU(0.1)), STEPS.astype("float64")),
    ]


def case_activations():
    names = "elu exponential gelu hard_sigmoid leaky_relu linear log_softmax mish relu relu6 selu sigmoid softmax softplus softsign swish tanh"
    x = 3 * numbers(2, 3)
    made = [layers.ReLU(2.0, 0.1, 0.5), layers.LeakyReLU(), layers.ELU(0.5), layers.Softmax(0), layers.PReLU()]
    return [probe(layer, x) for layer in made + [layers.Activation(name) for name in names.split()]]


def case_convolutions():
    made = [
        layers.Conv2D(2, (3, 2), strides=2, padding="same", activation="relu"),
        layers.Conv2D(2, 2, dilation_rate=2, groups=2),
        layers.Conv2DTranspose(1, 3, strides=2, padding="same"),
        layers.Conv2DTranspose(1, 2, strides=(3, 1)),
        layers.DepthwiseConv2D(3, depth_multiplier=2),
        layers.SeparableConv2D(1, 3, padding="same", depth_multiplier=2),
    ]
    lines = [layers.Conv1D(2, 2, padding="causal", dilation_rate=2), layers.Conv1D(1, 3, 2, "same")]
    return [probe(layer, PICTURES) for layer in made] + [probe(layer, STEPS) for layer in lines]


def case_pools():
    made = [layers.MaxPool2D(), layers.MaxPooling2D(3, 2, "same"), layers.AveragePooling2D(2, padding="same")]
    made += [layers.GlobalAveragePooling2D(), layers.GlobalMaxPooling2D(keepdims=True)]
    lines = [layers.MaxPooling1D(), layers.AveragePooling1D(3, 1), layers.GlobalMaxPooling1D(), layers.GlobalAveragePooling1D()]
    return [probe(layer, PICTURES) for layer in made] + [probe(layer, STEPS) for layer in lines]


def case_shapes():
    made = [layers.Flatten(), layers.Reshape((-1, 2)), layers.Permute((3, 1, 2)), layers.UpSampling2D()]
    made += [layers.UpSampling2D((1, 2), interpolation="bilinear"), layers.ZeroPadding2D(((1, 0), (0, 2)))]
    made += [layers.Resizing(2, 5), layers.Resizing(2, 5, "nearest"), layers.Rescaling(0.5, -1)]
    others = [probe(layers.RepeatVector(2), STEPS[0]), probe(layers.TimeDistributed(layers.Dense(1)), STEPS)]
    return [probe(layer, PICTURES[:, :3, :2]) for layer in made] + others


def case_merges():
    a, b = numbers(2, 2, 3), numbers(2, 2, 3, seed=1)
    kinds = [layers.Add, layers.Subtract, layers.Multiply, layers.Average, layers.Maximum, layers.Minimum]
    made = [kind() for kind in kinds] + [layers.Concatenate(), layers.Concatenate(1), layers.Dot(2), layers.Dot((1, 1), True)]
    return [probe(layer, [a, b]) for layer in made] + [probe(layers.Dot(1), [a[0], b[0]]), probe(layers.Add(), [a, b[:, 0]])]


def case_batch_normalization():
    layer = layers.BatchNormalization(momentum=0.5)
    seen = [probe(layer, PICTURES[:, :2, :2], training=True), layer.get_weights(), layer(PICTURES[:, :1]).numpy()]
    layer.trainable = False
    frozen = layer(PICTURES[:, :1], training=True).numpy()
    bare = probe(layers.BatchNormalization(center=False, scale=False), STEPS[0], training=True)
    return [seen, frozen, layer.get_weights(), len(layer.trainable_weights), bare]


def case_layer_normalization():
    return [probe(layers.LayerNormalization(), numbers(2, 3)), probe(layers.LayerNormalization([1, 2], 1e-6), STEPS)]


def case_normalization():
    data = 5 + 2 * numbers(9, 3)
    each, whole, given = layers.Normalization(), layers.Normalization(axis=None), layers.Normalization(mean=2.0, variance=4.0, invert=True)
    each.adapt(tf.data.Dataset.from_tensor_slices(data).batch(4))
    whole.adapt(data[:, 0])
    return [each(data[:2]).numpy(), each.mean.numpy(), each.get_weights(), whole(data[:2, :1]).numpy(), given(data[:1]).numpy()]


def case_recurrent_layers():
    made = [kind(2, return_sequences=True, return_state=True) for kind in (layers.SimpleRNN, layers.GRU, layers.LSTM)]
    made += [layers.GRU(2, reset_after=False), layers.GRU(2, use_bias=False, go_backwards=True, return_sequences=True)]
    made += [layers.LSTM(2, "relu"), layers.LSTM(2, "elu", "hard_sigmoid", return_sequences=True), layers.GRU(2, "softsign")]
    return [probe(layer, STEPS) for layer in made]


def case_first_states():
    h, c = tf.constant(numbers(2, 3, seed=3)), tf.constant(numbers(2, 3, seed=4))
    return [probe(layers.LSTM(3), STEPS, initial_state=[h, c]), probe(layers.GRU(3), STEPS, initial_state=h)]


def case_cells():
    h = numbers(2, 3, seed=3)
    alone = [probe(kind(3), STEPS[:, 0], [h] * count) for kind, count in [(layers.SimpleRNNCell, 1), (layers.GRUCell, 1), (layers.LSTMCell, 2)]]
    stack = layers.RNN([layers.LSTMCell(2), layers.GRUCell(1)], return_sequences=True)
    return [alone, probe(layers.RNN(layers.LSTMCell(2)), STEPS), probe(stack, STEPS)]


def case_a_cell_of_ones_own():
    class Leaky(layers.Layer):
        state_size = 2

        def build(self, shape):
            self.kernel = self.add_weight(shape=(shape[-1], 2))

        def call(self, x, states):
            h = 0.5 * states[0] + tf.matmul(x, self.kernel)
            return h, [h]

    return probe(layers.RNN(Leaky(), return_sequences=True), STEPS)


def case_stateful():
    layer = layers.LSTM(2, stateful=True)
    layer(STEPS)
    pin(layer).reset_state()
    first, second = layer(STEPS).numpy(), layer(STEPS).numpy()
    layer.reset_state()
    return [first, second, layer(STEPS).numpy()]


def case_bidirectional():
    made = [layers.Bidirectional(layers.LSTM(2, return_state=True)), layers.Bidirectional(layers.GRU(2, return_sequences=True), "sum")]
    return [probe(layer, STEPS) for layer in made + [layers.Bidirectional(layers.SimpleRNN(1), None)]]


def masked(*later):
    return keras.Sequential([layers.Embedding(5, 2, mask_zero=True), *later])


def case_masks_reach_recurrent_layers():
    made = [layers.LSTM(2), layers.GRU(2, return_sequences=True), layers.SimpleRNN(2, go_backwards=True, return_sequences=True)]
    made += [layers.LSTM(2, "elu", return_sequences=True), layers.Bidirectional(layers.LSTM(1, return_sequences=True)), layers.Bidirectional(layers.GRU(1))]
    return [probe(masked(layers.Dense(2), layers.Dropout(0.5), layer), WORDS) for layer in made]


def case_masking_and_the_mean():
    x = STEPS.copy()
    x[0, 1] = x[1, 3] = -1
    model = keras.Sequential([layers.Masking(-1.0), layers.LSTM(2, return_sequences=True), layers.GlobalAveragePooling1D()])
    return [probe(model, x), layers.Masking(-1.0)(x)._keras_mask.numpy()]


def case_attention():
    other = numbers(2, 3, 2, seed=5)
    heads = [
        probe(layers.MultiHeadAttention(2, 2), STEPS, other, return_attention_scores=True),
        probe(layers.MultiHeadAttention(1, 3, 2), STEPS, STEPS, use_causal_mask=True),
        probe(layers.MultiHeadAttention(1, 2), STEPS, other, attention_mask=tf.constant(numbers(2, 4, 3) > -0.5)),
    ]
    return heads + [probe(layers.Attention(), [STEPS, other])]


def case_attention_with_a_mask():
    words = keras.Input((4,), dtype="int64")
    x = layers.Embedding(5, 2, mask_zero=True)(words)
    return probe(keras.Model(words, layers.MultiHeadAttention(2, 2)(x, x)), WORDS[:2])


def case_augmentation_by_a_fixed_amount():
    made = [layers.RandomRotation((0.1, 0.1)), layers.RandomRotation((-0.2, -0.2), "constant", fill_value=2.0)]
    made += [layers.RandomZoom((0.3, 0.3), (-0.2, -0.2)), layers.RandomTranslation((0.25, 0.25), (-0.4, -0.4), "nearest")]
    made += [layers.RandomBrightness((0.1, 0.1), value_range=(0, 1))]
    same = layers.RandomFlip()(PICTURES, training=False)
    return [layer(PICTURES[..., :1], training=True).numpy() for layer in made] + [np.array(same)]


TEXTS = ["The cat, the hat!", "a cat sat", "Sat  a DOG's cat", ""]


def case_text_vectorization():
    seen = []
    for settings in [{}, {"max_tokens": 5, "output_sequence_length": 3}, {"output_mode": "multi_hot", "ngrams": 2}, {"output_mode": "count"}, {"output_mode": "tf_idf"}, {"split": "character", "standardize": "lower"}]:
        layer = layers.TextVectorization(**settings)
        layer.adapt(TEXTS)
        seen.append([list(map(str, layer.get_vocabulary())), layer([["the new cat cat"], ["dogs"]]).numpy(), layer("a hat").numpy()])
    return seen


def case_text_vectorization_in_a_pipeline():
    layer = layers.TextVectorization(standardize=lambda text: tf.strings.lower(text), output_sequence_length=4)
    texts = tf.data.Dataset.from_tensor_slices(TEXTS).batch(3)
    layer.adapt(texts)
    return [list(map(str, layer.get_vocabulary())), list(texts.map(layer).as_numpy_iterator())]


def case_lookups():
    words = layers.StringLookup(mask_token="")
    words.adapt(["b", "a", "b", "c"])
    back = layers.StringLookup(vocabulary=words.get_vocabulary(), mask_token="", invert=True)
    hot = layers.StringLookup(vocabulary=["x", "y"], output_mode="one_hot")
    ints = layers.IntegerLookup(vocabulary=[7, 4], output_mode="multi_hot")
    return [
        words([["a", "z"], ["", "b"]]).numpy(), [word.decode() for word in back([2, 1, 3]).numpy()],
        hot(["y", "q"]).numpy(), hot([["y"], ["q"]]).numpy(), ints([[4, 4], [7, 1]]).numpy(),
        layers.IntegerLookup(vocabulary=[7, 4])([4, 5]).numpy(),
        [layers.CategoryEncoding(3, mode)([[0, 0], [1, 2]]).numpy() for mode in ("multi_hot", "count", "one_hot")],
    ]


def case_weights_their_names_and_order():
    model = keras.Sequential([keras.Input((4, 2)), layers.Conv1D(2, 2), layers.BatchNormalization(), layers.Bidirectional(layers.GRU(1)), layers.Dense(1)])
    model.layers[0].trainable = False
    groups = model.weights, model.trainable_weights, model.non_trainable_weights
    return [[[w.name, list(w.shape)] for w in group] for group in groups] + [model.count_params()]


def case_first_values():
    lstm = layers.LSTM(3)
    lstm.build((None, None, 2))
    _, recurrent, bias = lstm.get_weights()
    names = "glorot_uniform glorot_normal he_normal he_uniform lecun_normal random_normal random_uniform truncated_normal"
    sizes = [np.std(keras.initializers.get(name)((3, 3, 105, 400))) for name in names.split()]
    return [bias, np.round(recurrent @ recurrent.T, 3) + 0, [round(float(np.log(size)), 1) for size in sizes]]


def case_ops_and_the_backend():
    ops, K, x = keras.ops, keras.backend, tf.constant(np.abs(numbers(2, 3)))
    shared = "abs cos exp log max mean min ones_like prod relu round sigmoid sign sin softmax sqrt square std sum tanh transpose var zeros_like argmax"
    results = [getattr(module, name)(x) for module in (ops, K) for name in shared.split()]
    results += [ops.take(x, [4, 0]), ops.concatenate([x, x]), ops.mean(x > 1), ops.one_hot([1, 0], 3), ops.arange(3), ops.tril(x), ops.clip(x, 0.5, 1)]
    results += [ops.where(x > 1, x, 0.0), ops.repeat(x, 2, 0), ops.matmul(x, x[0]), ops.leaky_relu(-x), ops.swapaxes(x, 0, 1), ops.sum(x, 1, True)]
    results += [K.concatenate([x, x]), K.expand_dims(x), K.flatten(x), K.dot(x, K.transpose(x)), K.pow(x, 2), K.squeeze(x[:1], 0), K.one_hot([1], 2)]
    return [list(ops.shape(x))] + [result.numpy() for result in results]


def refuses_an_input_of_another_width():
    layer = layers.Dense(2)
    layer(numbers(1, 3))
    layer(numbers(1, 4))


def refuses_a_picture_with_no_channels():
    layers.Conv2D(2, 3)(numbers(2, 5, 5))


def refuses_vectors_for_a_recurrent_layer():
    keras.Sequential([keras.Input((4, 2)), layers.LSTM(2), layers.LSTM(2)])


def refuses_an_unknown_activation():
    layers.Dense(2, activation="rleu")


def refuses_an_id_past_the_table():
    layers.Embedding(3, 2)(np.array([[3]]))
