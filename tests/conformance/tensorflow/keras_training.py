"""Keras's models, losses, metrics, optimizers and callbacks."""

import contextlib
import io
import pathlib
import re

import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import callbacks, layers, losses, metrics, optimizers


@contextlib.contextmanager
def isolated():
    keras.backend.clear_session()
    yield


def numbers(*shape, seed=0):
    return np.random.RandomState(seed).randn(*shape).astype(np.float32)


def pin(model):
    for index, weight in enumerate(model.trainable_weights):
        weight.assign(0.4 * numbers(*weight.shape, seed=index + 1))
    return model


X = numbers(14, 3)
CLASSES, AMOUNTS = X.argmax(1), X.sum(1)
QUIET = dict(batch_size=4, shuffle=False, verbose=0)


def small(outputs=1, activation=None, **settings):
    return pin(keras.Sequential([keras.Input((3,)), layers.Dense(2, "tanh", **settings), layers.Dense(outputs, activation)]))


def printed(function, *args, **keywords):
    with contextlib.redirect_stdout(io.StringIO()) as text:
        function(*args, **keywords)
    return text.getvalue()


def case_losses():
    y, p = np.abs(numbers(3, 2)), np.abs(numbers(3, 2, seed=1))
    kinds = "MeanSquaredError MeanAbsoluteError MeanAbsolutePercentageError MeanSquaredLogarithmicError KLDivergence Huber CosineSimilarity"
    plain = [getattr(losses, kind)()(y, p).numpy() for kind in kinds.split()]
    reduced = [losses.MeanSquaredError(reduction=how)(y, p, [1.0, 0.0, 3.0]).numpy() for how in ("sum_over_batch_size", "sum", None, "mean_with_sample_weight")]
    return [plain, reduced, losses.mse([1, 2], [[1.0], [4.0]]).numpy()]


def case_cross_entropies():
    logits, hot = 3 * numbers(4, 3), np.eye(3)[[0, 2, 1, 1]]
    chances, sure = tf.nn.softmax(logits).numpy(), np.float32([[0, 1, 0]] * 4)
    return [
        [losses.CategoricalCrossentropy(label_smoothing=s)(hot, p).numpy() for p in (chances, sure, 2 * chances) for s in (0, 0.1)],
        [losses.sparse_categorical_crossentropy(np.array([[0], [2], [1], [1]]), p).numpy() for p in (chances, sure)],
        losses.SparseCategoricalCrossentropy(True, ignore_class=-1)(np.array([0, -1, 1, -1]), logits).numpy(),
        losses.categorical_crossentropy(hot, logits, from_logits=True).numpy(),
        losses.binary_crossentropy(hot, chances, label_smoothing=0.2).numpy(),
        losses.BinaryCrossentropy(from_logits=True)(np.array([0, 1, 1, 0]), logits[:, :1]).numpy(),
    ]


def case_a_loss_looks_behind_the_activation():
    far = tf.constant([[60.0, -60.0]])
    return [losses.sparse_categorical_crossentropy(np.array([1]), layers.Softmax()(far)).numpy(), losses.binary_crossentropy([[0, 1]], keras.activations.sigmoid(far)).numpy()]


def case_metrics():
    yes, chances, scores = (X[:, 0] > 0).astype(int), 1 / (1 + np.exp(-X[:, 0] - X[:, 1])), numbers(14, 3, seed=2)
    binary = [metrics.BinaryAccuracy(), metrics.Precision(), metrics.Recall([0.2, 0.7]), metrics.AUC(), metrics.AUC(20, curve="PR"), metrics.TruePositives(), metrics.FalseNegatives(), metrics.TrueNegatives(), metrics.FalsePositives(), metrics.BinaryCrossentropy()]
    pairs = [(metric, yes[:, None], chances[:, None]) for metric in binary]
    pairs += [(metric, CLASSES, scores) for metric in (metrics.SparseCategoricalAccuracy(), metrics.SparseTopKCategoricalAccuracy(2), metrics.SparseCategoricalCrossentropy(from_logits=True))]
    pairs += [(metric, np.eye(3)[CLASSES], scores) for metric in (metrics.CategoricalAccuracy(), metrics.TopKCategoricalAccuracy(2), metrics.MeanAbsoluteError(), metrics.RootMeanSquaredError())]
    pairs += [(metrics.Accuracy(), CLASSES, scores.argmax(1))]
    results = []
    for metric, y, p in pairs:
        metric.update_state(y[:9], p[:9])
        results.append([metric.name, metric.result().numpy(), metric(y[9:], p[9:], sample_weight=np.arange(5.0)).numpy()])
    mean, total = metrics.Mean(), metrics.Sum()
    return [results, [[m(2.0).numpy(), m([1, 5]).numpy(), m([3.0, 4.0], sample_weight=[0.5, 2]).numpy()] for m in (mean, total)]]


def descend(optimizer, steps=4):
    w, b = tf.Variable(numbers(3)), tf.Variable(0.5)
    for _ in range(steps):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum((w * [1.0, 2.0, 0.1] - b) ** 2)
        optimizer.apply_gradients(zip(tape.gradient(loss, [w, b]), [w, b]))
    return [w.numpy(), b.numpy(), optimizer.iterations.numpy(), [np.array(v) for v in optimizer.variables]]


def case_optimizers():
    o = optimizers
    made = [o.SGD(0.1, 0.9), o.SGD(0.1, 0.5, True), o.RMSprop(0.1), o.RMSprop(0.1, 0.8, 0.5, centered=True), o.Adagrad(0.3), o.Adadelta(1.0)]
    made += [o.Adam(0.1, 0.5), o.AdamW(0.1, 0.2), o.Adamax(0.1), o.Nadam(0.1), o.SGD(0.1, clipnorm=1), o.SGD(0.1, clipvalue=0.5), o.SGD(0.1, global_clipnorm=1)]
    return [descend(optimizer) for optimizer in made]


def case_rows_that_are_looked_up_twice():
    tables = []
    for kind in (optimizers.Adam, optimizers.RMSprop, optimizers.Adagrad, optimizers.Nadam, optimizers.Adadelta):
        table, optimizer = tf.Variable(numbers(3, 2)), kind(0.1)
        for rows in ([0, 0, 1], [2, 0, 2]):
            with tf.GradientTape() as tape:
                loss = tf.reduce_sum(tf.gather(table, rows) ** 2 * numbers(3, 2, seed=1))
            optimizer.apply_gradients([(tape.gradient(loss, table), table)])
        tables.append(table.numpy())
    return tables


def case_schedules():
    s = optimizers.schedules
    made = [s.ExponentialDecay(0.1, 2, 0.5), s.ExponentialDecay(0.1, 2, 0.5, True), s.InverseTimeDecay(0.1, 2, 0.5), s.PolynomialDecay(0.1, 3, 0.01, 2), s.PolynomialDecay(0.1, 3, cycle=True)]
    made += [s.CosineDecay(0.1, 4, 0.1), s.CosineDecay(0.0, 3, warmup_target=0.1, warmup_steps=2), s.PiecewiseConstantDecay([1, 3], [0.3, 0.2, 0.1])]
    return [[float(schedule(step)) for step in range(7)] for schedule in made] + [descend(optimizers.SGD(made[0], 0.9))]


def case_a_schedule_of_ones_own_in_a_graph():
    class Falling(optimizers.schedules.LearningRateSchedule):
        def __call__(self, step):
            return 0.2 * tf.math.rsqrt(tf.cast(step + 1, tf.float32))

    w, optimizer = tf.Variable(3.0), optimizers.Adam(Falling())

    @tf.function
    def step():
        optimizer.apply_gradients([(2 * w, w)])

    for _ in range(3):
        step()
    return [w.numpy(), float(optimizer.learning_rate)]


def case_validation_split_penalties_and_constraints():
    model = small(kernel_regularizer=keras.regularizers.L1L2(0.01, 0.1), activity_regularizer="l2", kernel_constraint=keras.constraints.MaxNorm(0.5))
    model.compile("rmsprop", "mse", metrics=["mae", metrics.RootMeanSquaredError(name="rmse")])
    history = model.fit(X, AMOUNTS, epochs=3, validation_split=0.25, initial_epoch=1, **QUIET)
    return [history.history, list(history.history), history.epoch, model.get_weights(), model.evaluate(X, AMOUNTS, verbose=0, return_dict=True)]


def case_sample_and_class_weights():
    seen = []
    for weights in [{"class_weight": {0: 3.0, 2: 0.5}}, {"sample_weight": np.arange(14) / 7}]:
        model = small(3, "softmax")
        model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"], weighted_metrics=["sparse_categorical_accuracy"])
        seen.append(model.fit(X, CLASSES, epochs=2, validation_data=(X[:5], CLASSES[:5], np.arange(5.0)), **weights, **QUIET).history)
    return seen


def case_datasets_generators_and_steps():
    class Rows(keras.utils.Sequence):
        def __len__(self):
            return 3

        def __getitem__(self, number):
            return X[number::3], AMOUNTS[number::3]

    def endless():
        while True:
            yield from (Rows()[number] for number in range(3))

    batches, seen = tf.data.Dataset.from_tensor_slices((X, AMOUNTS)).batch(4), []
    for data, steps in [(batches, None), (batches.repeat(), 3), (batches, 2), (Rows(), None), (endless(), 2), (batches.filter(lambda x, y: y[0] < 9), None)]:
        model = small()
        model.compile(optimizers.SGD(0.1), "mae")
        seen.append(model.fit(data, epochs=3, steps_per_epoch=steps, validation_data=batches, validation_steps=2, shuffle=False, verbose=0).history)
    return [seen, model.predict(batches.take(2), verbose=0)]


def two_ways():
    a, b = keras.Input((3,), name="a"), keras.Input((3,), name="b")
    shared = layers.Dense(2, name="shared")
    both = layers.concatenate([shared(a), shared(b * 2 - a)])
    return pin(keras.Model([a, b], [layers.Dense(1, name="amount")(both), layers.Dense(3, "softmax", name="kind")(both)], name="two_ways"))


def case_several_inputs_and_outputs():
    model = two_ways()
    model.compile("sgd", {"amount": "mse", "kind": "sparse_categorical_crossentropy"}, {"amount": 0.5, "kind": 2.0}, {"amount": ["mae"], "kind": "accuracy"})
    history = model.fit({"b": X[::-1], "a": X}, {"amount": AMOUNTS, "kind": CLASSES}, 7, 2, 0, shuffle=False)
    scores = model.evaluate([X, X], [AMOUNTS, CLASSES], verbose=0)
    return [history.history, scores, model.predict([X[:2], X[:2]], verbose=0), [layer.name for layer in model.layers]]


def case_a_part_of_a_model():
    model = small()
    first = keras.Model(model.inputs, model.layers[0].output)
    rest = keras.Model(model.layers[1].input, model.outputs[0])
    return [first.predict(X[:2], verbose=0), rest(X[:2, :2]).numpy(), list(model.input_shape), list(first.output_shape)]


def case_masked_steps_count_in_no_loss():
    words = np.array([[1, 2, 0, 0], [3, 1, 2, 0], [2, 0, 0, 0]])
    model = pin(keras.Sequential([keras.Input((4,)), layers.Embedding(4, 2, mask_zero=True), layers.GRU(2, return_sequences=True), layers.Dense(4)]))
    model.compile("adam", losses.SparseCategoricalCrossentropy(from_logits=True), metrics=["accuracy"])
    return model.fit(words, words[:, ::-1], epochs=2, batch_size=2, shuffle=False, verbose=0).history


def case_a_train_step_of_ones_own():
    class Doubled(keras.Model):
        def __init__(self, *args, **keywords):
            super().__init__(*args, **keywords)
            self.size = metrics.Mean(name="size")

        def train_step(self, data):
            x, y = data
            with tf.GradientTape() as tape:
                predicted = self(x, training=True)
                loss = 2 * self.compute_loss(y=y, y_pred=predicted)
            self.optimizer.apply_gradients(zip(tape.gradient(loss, self.trainable_variables), self.trainable_variables))
            for metric in self.metrics:
                metric.update_state(loss) if metric.name in ("loss", "size") else metric.update_state(y, predicted)
            return {metric.name: metric.result() for metric in self.metrics}

    inputs = keras.Input((3,))
    model = pin(Doubled(inputs, layers.Dense(1)(inputs)))
    model.compile(optimizer="adam", loss="mse", metrics=["mae"])
    return model.fit(X, AMOUNTS, epochs=2, **QUIET).history


def case_a_layer_a_loss_and_a_metric_of_ones_own():
    class Scaled(layers.Layer):
        def build(self, shape):
            self.scale = self.add_weight(shape=shape[-1:], initializer="ones", name="scale")

        def call(self, x, training=False):
            self.add_loss(0.1 * tf.reduce_mean(x**2))
            return x * self.scale + (1.0 if training else 0.0)

    class Cubed(losses.Loss):
        def call(self, y, p):
            return tf.abs(y[:, None] - p) ** 3

    def largest(y, p):
        return tf.reduce_max(p)

    model = pin(keras.Sequential([keras.Input((3,)), layers.Dense(2), Scaled(), layers.Lambda(lambda x: x[:, :1] * 2)]))
    model.compile(optimizers.SGD(0.01), Cubed(), metrics=[largest])
    return [model.fit(X, AMOUNTS, epochs=2, validation_data=(X, AMOUNTS), **QUIET).history, len(model.losses)]


def case_one_batch_at_a_time():
    model = small(1, "sigmoid")
    model.compile("adam", "binary_crossentropy", metrics=["acc"])
    steps = [model.train_on_batch(X[n::2], AMOUNTS[n::2] > 0) for n in (0, 1)] + [model.test_on_batch(X, AMOUNTS > 0)]
    return [[list(map(float, step)) for step in steps], model.predict_on_batch(X[:2])]


def case_the_order_of_events():
    events = []

    class Notes(callbacks.Callback):
        pass

    for name in dir(callbacks.Callback):
        if name.startswith("on_") and not name.startswith("on_batch"):
            setattr(Notes, name, lambda self, *args, name=name, logs=None: events.append([name, *[x for x in args if isinstance(x, int)]]))
    model = small()
    model.compile("sgd", "mse")
    model.fit(X[:8], AMOUNTS[:8], epochs=2, validation_data=(X[:3], AMOUNTS[:3]), validation_freq=2, callbacks=[Notes()], **QUIET)
    model.predict(X[:2], verbose=0, callbacks=[Notes()])
    return events


def case_callbacks_that_watch_a_score():
    seen = []
    made = [callbacks.EarlyStopping(patience=2, restore_best_weights=True), callbacks.EarlyStopping("loss", min_delta=0.3), callbacks.EarlyStopping("loss", patience=3, baseline=0.0)]
    made += [callbacks.ReduceLROnPlateau(factor=0.5, patience=1, cooldown=2, min_lr=0.02), callbacks.LearningRateScheduler(lambda epoch, rate: rate * 0.7)]
    for callback in made:
        model = small()
        model.compile(optimizers.SGD(0.1, 0.5), "mse")
        history = model.fit(X, AMOUNTS, epochs=7, validation_data=(X, -AMOUNTS), callbacks=[callback], **QUIET)
        seen.append([history.history, model.get_weights()[-1]])
    return seen


def case_the_log():
    model = small(3, "softmax")
    model.compile("sgd", "sparse_categorical_crossentropy", metrics=["accuracy"])
    texts = [printed(model.fit, X, CLASSES, 1, 2, verbose, validation_split=0.2, shuffle=False) for verbose in (1, 2)]
    texts += [printed(model.evaluate, X, CLASSES, verbose=2), printed(model.predict, X)]
    ends = [[line.split("\r")[-1] for line in text.split("\n")] for text in texts]
    return [[re.sub(r"\d+[mu]?s\b", "T", re.sub("\x1b\\[\\d+m", "", line)).rstrip() for line in lines] for lines in ends]


def table(model, **settings):
    lines = []
    model.summary(line_length=76, print_fn=lines.append, **settings)
    return lines[0].splitlines()


def case_summaries():
    class Net(keras.Model):
        def __init__(self):
            super().__init__()
            self.first, self.unused = layers.Dense(1500), layers.Dense(1)

        def call(self, x):
            return self.first(x)

    row = keras.Sequential([keras.Input((3,)), layers.Dense(2), layers.BatchNormalization(), keras.Sequential([layers.Dense(1)], name="inner")], name="row")
    row.compile("adam", "mse")
    row.fit(X, AMOUNTS, verbose=0)
    inputs = keras.Input((4, 2))
    straight = keras.Model(inputs, layers.LSTM(2, return_state=True)(inputs)[1], name="straight")
    net, late = Net(), keras.Sequential([layers.Dense(2)], name="late")
    before = table(late)
    net(X), late(X)
    return [table(row, expand_nested=True, show_trainable=True), table(two_ways()), table(straight), table(net), before, table(late)]


def case_helpers_for_data():
    tokenizer = keras.preprocessing.text.Tokenizer(5, oov_token="?")
    tokenizer.fit_on_texts(["The cat, the hat.", "a cat sat"])
    ids = tokenizer.texts_to_sequences(["the dog sat", "cat"])
    windows = keras.utils.timeseries_dataset_from_array(np.arange(9.0), np.arange(9)[4:], 2, 2, 2, batch_size=2)
    return [
        tokenizer.word_index, ids, tokenizer.sequences_to_texts(ids), [tokenizer.texts_to_matrix(["the the cat"], mode) for mode in ("binary", "tfidf")],
        keras.utils.pad_sequences(ids), keras.utils.pad_sequences(ids, 2, "float32", "post", "post", -1),
        keras.utils.to_categorical([[1], [0]], 3), [list(pair) for pair in windows.as_numpy_iterator()],
    ]


def case_a_folder_of_texts():
    tf.random.set_seed(1)
    for number in range(10):
        path = pathlib.Path("texts", "ab"[number % 2], f"{number}.txt")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"text {number}")
    parts = keras.utils.text_dataset_from_directory("texts", batch_size=4, validation_split=0.3, subset="both", seed=3)
    return [[part.class_names, [[[text.decode() for text in x], y] for x, y in part.as_numpy_iterator()]] for part in parts]


def refuses_fit_before_compile():
    small().fit(X, AMOUNTS)


def refuses_class_numbers_for_one_hot_rows():
    model = small(3, "softmax")
    model.compile("sgd", "categorical_crossentropy")
    model.fit(X, CLASSES)


def refuses_one_hot_rows_for_class_numbers():
    losses.sparse_categorical_crossentropy(np.eye(3), np.eye(3))


def refuses_fewer_labels_than_samples():
    model = small()
    model.compile("sgd", "mse")
    model.fit(X, AMOUNTS[:5])


def refuses_an_output_that_needs_another_input():
    keras.Model(keras.Input((2,)), layers.Dense(1)(keras.Input((2,))))(X[:, :2])


def refuses_to_step_with_no_gradient():
    optimizers.SGD().apply_gradients([(None, tf.Variable(1.0))])


def refuses_a_layer_that_is_made_on_each_trace():
    tf.function(lambda x: layers.Dense(1)(x))(X)
