"""What the conformance cases cannot ask of the real Keras: views, devices and Keras 2's ways."""

import copy
import csv

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import teachflow as flow
from teachflow.core.errors import TeachflowError
from teachflow.core.place import using
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.tensorflow import keras
from teachflow.views.report import report

layers = keras.layers
X = np.random.RandomState(0).randn(8, 2).astype("float32")
Y = X.argmax(1)


def classifier(*more, optimizer="sgd"):
    hidden = layers.Dense(3, "relu", name="hidden")
    model = keras.Sequential([keras.Input((2,)), hidden, *more, layers.Dense(2, name="scores")])
    model.compile(optimizer, keras.losses.SparseCategoricalCrossentropy(True), metrics=["acc"])
    return model


def test_the_stepper_shows_a_step_of_fit_and_no_bookkeeping():
    model = classifier()
    with flow.record() as recording:
        model.fit(X, Y, batch_size=4, verbose=0)
    first, _ = recording.scenes
    forward = [(e.op, e.step.operator.layer) for e in first.events if e.phase == "forward"]
    assert [op for op, _ in forward] == [
        "matmul", "add", "relu", "matmul", "add", "sparse_categorical_crossentropy", "mean",
    ]  # fmt: skip
    assert [forward[0][1], forward[3][1]] == ["model: hidden", "model: scores"]
    updates = [event for event in first.events if event.phase == "update"]
    assert [(event.op, event.inputs[0].name) for event in updates] == [
        ("sgd", f"{layer}/{name}") for layer in ("hidden", "scores") for name in ("kernel", "bias")
    ]


def test_a_model_shows_its_shapes_and_its_graph_with_no_example(tmp_path):
    model = classifier()
    assert "[?, 3]" in flow.show(model).drawing.svg()
    assert "[8, 3]" in flow.show(model, X).drawing.svg()
    assert "hidden/kernel" in keras.utils.plot_model(model, tmp_path / "m.svg").drawing.svg()
    assert (tmp_path / "m.svg").exists()


def test_live_and_the_history_have_the_loss_of_each_step():
    model = classifier()
    with flow.live(gradients=True) as run:
        history = model.fit(X, Y, 4, 3, verbose=0, validation_data=(X, Y))
    assert_allclose(np.reshape(run.losses, (3, 2)).mean(1), history.history["loss"], rtol=1e-5)
    assert list(run.gradients) == ["model.hidden", "model.scores"] and not run.warnings
    assert "val_acc" in flow.show(history).drawing.svg()


def test_the_playground_sets_the_rate_and_resets_everything():
    model = classifier(layers.Dropout(0.3), layers.BatchNormalization(), optimizer="adam")
    play = flow.playground(lambda: model.train_on_batch(X, Y), model, X, Y, learning_rate=0.05)
    play.step(3)
    first = list(play.losses)
    assert float(model.optimizer.learning_rate) == pytest.approx(0.05)
    play.reset()
    play.step(3)
    assert play.losses == first and int(model.optimizer.iterations) == 3


def test_a_saved_model_and_a_weight_are_shown(tmp_path):
    pytest.importorskip("h5py")
    (model := classifier()).save(path := tmp_path / "m.keras")
    assert flow.show(path).drawing.svg() == flow.show(model).drawing.svg()
    assert repr(flow.show(model.weights[0])).startswith("hidden/kernel: [2, 3]")


def test_a_report_has_the_first_step_of_fit_and_every_loss(tmp_path):
    with report(path := tmp_path / "report.html"):
        classifier().fit(X, Y, 4, 3, verbose=0, validation_data=(X, Y))
    page = path.read_text(encoding="utf-8")
    assert "First training step" in page and "relu_grad" in page and "6 steps" in page


def test_a_subclass_is_drawn_from_an_example():
    class Net(keras.Model):
        def build(self, shape):
            self.head = layers.Dense(5, name="head")

        def call(self, x):
            return self.head(x)

    assert "[8, 5]" in flow.show(net := Net(), X).drawing.svg()
    assert "head/kernel" in flow.show(tf.function(net), X).drawing.svg()


def test_the_profile_counts_the_ops_of_fit():
    model = classifier()
    with flow.profile() as profile:
        model.fit(X, Y, batch_size=4, verbose=0)
    calls = {cost.op: cost.calls for cost in profile.costs}
    assert [calls["matmul"], calls["relu_grad"], calls["sgd"]] == [4, 2, 8]


def test_check_numerics_names_the_layer():
    model = classifier(layers.Lambda(lambda x: tf.math.log(x - 9), name="logarithm"))
    with pytest.raises(TeachflowError, match="layer logarithm"), flow.check_numerics():
        model.fit(X, Y, verbose=0)


def test_the_attention_view_has_the_layers_own_scores():
    x, layer = np.random.RandomState(0).randn(1, 3, 4), layers.MultiHeadAttention(2, 2)
    maps = flow.attention_maps(lambda: layer(x, x, return_attention_scores=True))
    assert_allclose(maps.weights[0], maps.result[1], rtol=1e-6)


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("kind", [layers.GRU, layers.LSTM])
def test_a_recurrent_layer_is_unrolled_with_each_state_beside_its_word(kind, backwards):
    words = flow.text.Vocabulary.build(["to be or not"])
    embed, head = (
        layers.Embedding(len(words), 4, mask_zero=True),
        layers.Dense(len(words), "softmax"),
    )
    layer = kind(3, return_sequences=True, go_backwards=backwards)

    def states(ids):
        return layer(embed(np.array([ids])))[0]

    reading = flow.text.unroll(lambda ids: head(states(ids))[-1], words, "to be or")
    expected = states(words.encode("to be or"))[:: -1 if backwards else 1]
    assert_allclose(reading.values["h"], expected, rtol=1e-5)
    assert kind.__name__ in flow.show(reading).drawing.svg()


def test_a_loss_with_no_gradient_names_the_weight_and_the_op():
    model = classifier()
    model.compile("sgd", lambda y, scores: tf.cast(tf.argmax(scores, 1), "float32"))
    with pytest.raises(ValueError, match=r"hidden/kernel is None: .* through argmax"):
        model.fit(X, Y, verbose=0)


def test_weights_that_numpy_cuts_off_are_named_and_the_others_train():
    model = classifier(layers.Lambda(lambda x: tf.constant(x.numpy()), output_shape=(3,)))
    before = model.get_weights()
    with pytest.warns(UserWarning, match=r"hidden/kernel is None: .* through NumPy"):
        model.fit(X, Y, verbose=0)
    assert list(map(np.array_equal, before, model.get_weights())) == [True, True, False, False]


@pytest.mark.parametrize("seed", [flow.seed, tf.random.set_seed, keras.utils.set_random_seed])
def test_each_way_of_seeding_makes_training_repeat(seed):
    def losses(number):
        seed(number)
        return classifier(layers.Dropout(0.5)).fit(X, Y, 2, 2, verbose=0).history["loss"]

    assert losses(1) == losses(1) != losses(2)


def deep_model():
    words = keras.Input((None,), dtype="int32")
    x = layers.SpatialDropout1D(0.2)(layers.Embedding(5, 4, mask_zero=True)(words))
    x = layers.GRU(3, return_sequences=True, dropout=0.2, recurrent_dropout=0.2)(x)
    x = layers.Bidirectional(layers.LSTM(2, return_sequences=True))(x)
    x = layers.TimeDistributed(layers.Dense(4))(layers.MultiHeadAttention(2, 2)(x, x))
    x = layers.Reshape((2, 2, 1))(layers.GlobalAveragePooling1D()(x))
    x = layers.RandomRotation(0.1)(layers.RandomFlip()(layers.UpSampling2D()(x)))
    x = layers.BatchNormalization()(layers.Conv2D(2, 2)(layers.GaussianNoise(0.1)(x)))
    return keras.Model(words, layers.Dense(1)(layers.Flatten()(x)))


WORDS = np.int32([[1, 2, 0], [3, 4, 1]])


def test_a_graph_with_unknown_sizes_trains_as_eager_code_does():
    def weights(is_traced):
        flow.seed(0)
        model, optimizer, mean = deep_model(), keras.optimizers.SGD(0.1, 0.9), keras.metrics.Mean()

        def step(words):
            with tf.GradientTape() as tape:
                loss = keras.losses.MeanSquaredError()([1.0, 0.0], model(words, training=True))
            optimizer.minimize(loss, model.trainable_variables, tape)
            mean(loss)

        run = tf.function(step, [tf.TensorSpec([None, None], tf.int32)]) if is_traced else step
        for _ in range(2):
            run(tf.constant(WORDS))
        return [mean.result(), *model.get_weights()]

    for traced, eager in zip(weights(True), weights(False)):
        assert_allclose(traced, eager, rtol=1e-3, atol=1e-5)


def test_fit_runs_on_each_device(place):
    with using(place):
        model = deep_model()
        model.compile("adam", "binary_crossentropy", metrics=["acc", keras.metrics.AUC()])
        assert np.isfinite(model.fit(WORDS, [1, 0], epochs=2, verbose=0).history["loss"]).all()
        assert model.predict(WORDS, verbose=0).shape == (2, 1)


def test_a_step_that_fails_changes_no_weight():
    model = classifier(layers.BatchNormalization())
    before = model.get_weights()
    with pytest.raises(TeachflowError):
        model.fit(X, Y + 5, verbose=0)
    for now, then in zip(model.get_weights(), before):
        assert_array_equal(now, then)


def test_a_copy_and_a_clone_have_weights_of_their_own():
    model = classifier()
    twin, clone = copy.deepcopy(model), keras.models.clone_model(model)
    before = model(X)
    assert_array_equal(twin(X), before)
    assert not np.allclose(clone(X), before)
    twin.fit(X, Y, verbose=0)
    assert_array_equal(model(X), before)


def test_the_spellings_of_keras_2():
    class Old(layers.Layer):
        def build(self, shape):
            self.w = self.add_weight("w", [shape.as_list()[-1], 2])
            self.b = tf.Variable([0.0, 0.0])

        def call(self, x, training):
            return tf.matmul(x, self.w) + self.b

    first = layers.Dense(3, input_dim=2, weights=[np.ones((2, 3)), np.zeros(3)])
    row = keras.Sequential([first, layers.LeakyReLU(alpha=0.5)])
    assert_array_equal(row(-np.ones((1, 2))), [[-1, -1, -1]])
    x = keras.Input(2)
    model = keras.Model(x, tf.nn.softmax(tf.concat([Old()(row(x), True), x], 1)[:, :2]))
    model.compile(keras.optimizers.legacy.SGD(lr=0.5), "sparse_categorical_crossentropy", ["acc"])
    assert len(model.trainable_weights) == 4
    assert list(model.fit_generator(iter([(X, Y)]), 1, verbose=0).history) == ["acc", "loss"]
    keras.backend.set_value(model.optimizer.lr, 0.25)
    assert keras.backend.get_value(model.optimizer.learning_rate) == 0.25


def test_keras_2_added_losses_to_a_model_and_had_other_keys_in_its_history():
    x = keras.Input((2,))
    model = keras.Model(x, y := layers.Dense(2)(x))
    model.add_loss(keras.backend.mean(keras.losses.mse(x, y)))
    model.compile("sgd")
    error = np.mean((model(X) - X) ** 2)
    first, second = model.fit(X, epochs=2, verbose=0).history["loss"]
    assert first == pytest.approx(error) and second < first
    model.compile("sgd", "mse", metrics=["mae"])
    history = model.fit(X, X, verbose=0).history
    assert history["mean_absolute_error"] is history["mae"]


def test_the_modules_of_keras_2():
    flow.enable()
    import tensorflow.compat.v2 as second
    from keras.layers.core import Dense
    from keras.utils.np_utils import to_categorical
    from tensorflow.keras.layers.experimental.preprocessing import Rescaling

    assert (Dense, Rescaling) == (layers.Dense, layers.Rescaling)
    assert to_categorical is second.keras.utils.to_categorical and second is tf


def test_a_module_finds_the_weights_of_its_layers():
    module = tf.Module()
    module.parts = [classifier()]
    assert len(module.trainable_variables) == 4


def test_checkpoints_and_the_csv_log(tmp_path):
    pytest.importorskip("h5py")
    model, pattern = classifier(), tmp_path / "best" / "{epoch:02d}-{val_acc:.1f}.keras"
    rates = keras.callbacks.LearningRateScheduler(lambda epoch: [0.1, 0.0, 0.1][epoch])
    saver = keras.callbacks.ModelCheckpoint(pattern, save_best_only=True)
    own = [rates, saver, keras.callbacks.CSVLogger(tmp_path / "log.csv")]
    history = model.fit(X, Y, epochs=3, validation_data=(X, Y), callbacks=own, verbose=0).history
    first, last = sorted(pattern.parent.iterdir())
    assert [first.name[:3], last.name[:3]] == ["01-", "03-"]
    assert_array_equal(keras.models.load_model(last)(X), model(X))
    rows = csv.DictReader((tmp_path / "log.csv").read_text().splitlines())
    assert [float(row["val_loss"]) for row in rows] == history["val_loss"]


@pytest.mark.parametrize(
    ("monitor", "best"), [("val_jaccard_loss", 1), ("val_auc", 2), ("crossentropy", 1), ("acc", 2)]
)
def test_a_monitor_knows_which_way_a_score_improves(monitor, best):
    (stopper := keras.callbacks.EarlyStopping(monitor, patience=5)).on_train_begin()
    for epoch in 1, 2:
        stopper.on_epoch_end(epoch, {monitor: epoch})
    assert stopper.best == best


@pytest.fixture
def folder(tmp_path):
    for number in range(10):
        (tmp_path / "ab"[number % 2]).mkdir(exist_ok=True)
        picture = Image.new("RGB", (5 + number, 6), (200 * (number % 2), number, 0))
        picture.save(tmp_path / "ab"[number % 2] / f"{number}.png")
    (tmp_path / "a" / "._0.png").write_text("what macOS adds")
    return tmp_path


def test_a_folder_of_pictures_is_split_in_two_with_the_right_labels(folder):
    settings = {"image_size": (4, 3), "validation_split": 0.3, "subset": "both", "seed": 1}
    parts = keras.utils.image_dataset_from_directory(folder, label_mode="binary", **settings)
    (x, y), (held, _) = (next(part.as_numpy_iterator()) for part in parts)
    assert x.shape == (7, 4, 3, 3) and parts[0].class_names == ["a", "b"]
    assert_allclose(x[:, 0, 0, :1], 200 * y)
    assert sorted(np.round([*x[:, 0, 0, 1], *held[:, 0, 0, 1]])) == list(range(10))


def test_the_older_generator_of_pictures(folder):
    settings = {"rotation_range": 30, "zoom_range": 0.2, "horizontal_flip": True, "rescale": 0.5}
    maker = keras.preprocessing.image.ImageDataGenerator(**settings, validation_split=0.2)
    batches = maker.flow_from_directory(folder, (4, 4), batch_size=3, subset="training")
    assert (batches.samples, len(batches), batches.class_indices) == (8, 3, {"a": 0, "b": 1})
    for x, y in [next(batches) for _ in range(4)]:
        assert_allclose(x[:, 0, 0, 0], 100 * y[:, 1], atol=1e-3)
    model = keras.Sequential([layers.Flatten(), layers.Dense(2, "softmax")])
    model.compile("sgd", "categorical_crossentropy")
    model.fit(batches, epochs=2, verbose=0)
    assert int(model.optimizer.iterations) == 6


def test_random_layers_treat_each_picture_by_itself_and_only_in_training():
    x = np.tile(np.arange(16.0).reshape(1, 4, 4, 1), (200, 1, 1, 1))
    assert_allclose(np.mean(layers.RandomFlip("horizontal")(x)[:, 0, 0] == 3), 0.5, atol=0.1)
    assert_allclose(np.mean(layers.RandomContrast(0.05)(x + 9), (1, 2, 3)), 16.5, rtol=1e-5)
    assert_array_equal(keras.Sequential([layers.RandomZoom(0.3)]).predict(x, verbose=0), x)
    assert_allclose(np.mean(layers.Dropout(0.25)(x + 1, training=True) == 0), 0.25, atol=0.03)


MISTAKES = {
    "no argument 'activaton'.*\n.*\n.*'activation'": lambda: layers.Dense(2, activaton="relu"),
    "does not support data_format": lambda: layers.Conv2D(2, 3, data_format="channels_first"),
    "does not support output_padding": lambda: layers.Conv2DTranspose(2, 3, output_padding=0),
    "takes 3 arguments by position": lambda: layers.LSTM(2, "tanh", "sigmoid", False),
    "exists in the real framework": lambda: layers.Conv3D,
    "Keras has 'Lion' among its optimizers": lambda: classifier(optimizer="Lion"),
    "takes settings, and not yet tensors": lambda: layers.Flatten(keras.Input((2,))),
    "holds layers": lambda: keras.Sequential([layers.Flatten]),
    "has no numbers": lambda: np.array(keras.Input((2,))),
    r"takes the shape \(None, 2\), but got \(2,\)": lambda: classifier().predict(X[0]),
    "some labels are not whole": lambda: classifier().fit(X, X[:, 0]),
    "never ends": lambda: classifier().fit(tf.data.Dataset.from_tensors((X, Y)).repeat()),
    "needs labels": lambda: classifier().fit(X),
    "no predict_classes": lambda: classifier().predict_classes(X),
    "writes no SavedModel": lambda: classifier().save("model"),
    "has no vocabulary yet": lambda: layers.TextVectorization()(["a"]),
    "Start the model with keras.Input": lambda: layers.Dense(1).output,
}


@pytest.mark.parametrize("words", MISTAKES)
def test_a_mistake_is_named(words):
    with pytest.raises(TeachflowError, match=words):
        MISTAKES[words]()


def test_every_array_given_to_a_layer_reaches_call_as_a_tensor():
    class Dtypes(layers.Layer):
        def call(self, a, b, c=None, d=None):
            self.seen = [x.dtype.name for x in (a, b, c, d) if tf.is_tensor(x)]
            return a

    layer, x = Dtypes(), np.ones((1, 2))
    layer(x, x, c=x, d=np.ones(2, "int64"))
    assert list(layer.seen) == ["float32", "float32", "float32", "int64"]


def test_softmax_stretches_a_mask_that_it_is_given():
    result = layers.Softmax()(np.ones((1, 2, 3)), mask=np.array([[True, False, True]]))
    assert_allclose(result, [[[0.5, 0, 0.5]] * 2])


def test_a_checkpoint_can_be_told_the_best_score_so_far(tmp_path):
    saver = keras.callbacks.ModelCheckpoint(tmp_path / "m.keras", "loss", save_best_only=True)
    saver.best = 0
    classifier().fit(X, Y, callbacks=[saver], verbose=0)
    assert not list(tmp_path.iterdir())


def test_keras_random_repeats_for_a_number_and_goes_on_for_a_generator():
    for draw in keras.random.normal, keras.random.uniform:
        assert_array_equal(draw([3], seed=1), draw([3], dtype=tf.float32, seed=1))
        seed = keras.random.SeedGenerator(1)
        assert not np.array_equal(draw([3], seed=seed), draw([3], seed=seed))
    assert np.all(keras.random.uniform([9], 4, 5).numpy() // 1 == 4)
