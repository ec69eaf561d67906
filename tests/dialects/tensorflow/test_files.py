"""tf.summary, and CSV files as people save them."""

import numpy as np
import pytest

from teachflow.dialects import tensorflow as tf
from tests.support.refusals import refused


def test_summaries_are_written_eagerly_and_on_each_run_of_a_graph(tmp_path):
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    assert not tf.summary.scalar("nowhere", 1.0, step=0)
    step = tf.Variable(0, dtype=tf.int64)
    log = tf.function(lambda x: tf.summary.scalar("loss", x * 2, step=step.assign_add(1)))
    with tf.summary.create_file_writer(tmp_path).as_default(step=7):
        for value in (1.0, 3.0):
            log(tf.constant(value))
        tf.summary.histogram("w", [1.0, 2.0, 4.0])
        tf.summary.image("digits", np.zeros((5, 4, 6, 1)), max_outputs=2)
    read = events.EventAccumulator(str(tmp_path)).Reload()
    assert [(point.step, point.value) for point in read.Scalars("loss")] == [(1, 2), (2, 6)]
    [histogram], [sheet] = read.Histograms("w"), read.Images("digits")
    assert (histogram.step, histogram.histogram_value.sum) == (7, 7)
    assert (sheet.height, sheet.width) == (4, 12)


def rows(tmp_path, content):
    (path := tmp_path / "a.csv").write_bytes(content)
    dataset = tf.data.experimental.CsvDataset(path, [0, "none"])
    return [tuple(row) for row in dataset.as_numpy_iterator()]


def test_a_csv_as_a_spreadsheet_saves_it(tmp_path):
    content = "\ufeff1,猫\r\n2,\r\n\r\n".encode()
    assert rows(tmp_path, content) == [(1, "猫".encode()), (2, b"none")]


@pytest.mark.parametrize(
    ("content", "words"),
    [(b"id,name\n", "Line 1"), (b"1,a\n2;b\n", "Line 2"), (b'1,"a\n', "end of data")],
)
def test_a_bad_line_of_a_csv_is_named(content, words, tmp_path):
    with refused(words):
        rows(tmp_path, content)


def test_a_model_without_its_variables_yet_is_not_left_unrestored(tmp_path):
    built, unbuilt = tf.keras.layers.Dense(1), tf.keras.layers.Dense(1)
    built(np.ones((1, 2)))
    path = tf.train.Checkpoint(net=built).save(tmp_path / "net")
    with refused("no variable yet", "Call the model once"):
        tf.train.Checkpoint(net=unbuilt).restore(path)


def test_a_manager_deletes_only_its_own_checkpoints(tmp_path):
    (folder := tmp_path / "run").mkdir()
    (folder / "checkpoints.json").write_text('{"../precious": "ckpt"}')
    for path in (tmp_path / "precious.safetensors", folder / "best.safetensors"):
        path.touch()
    manager = tf.train.CheckpointManager(tf.train.Checkpoint(), folder, max_to_keep=1)
    manager.save(), manager.save()
    assert {path.stem for path in tmp_path.rglob("*.safetensors")} == {"precious", "best", "ckpt-2"}


def test_checkpoints_of_the_real_tensorflow_are_not_taken_for_none(tmp_path):
    (tmp_path / "checkpoint").write_text('model_checkpoint_path: "ckpt-1"')
    with refused("real TensorFlow"):
        tf.train.latest_checkpoint(tmp_path)
