"""tf.train.Checkpoint: what comes back, and what the files are called."""

import numpy as np
import tensorflow as tf


def parts(start):
    model = tf.keras.Sequential([tf.keras.Input((2,)), tf.keras.layers.Dense(1, kernel_initializer=tf.keras.initializers.Constant(start))])
    return dict(model=model, scale=[tf.Variable(start)], optimizer=tf.keras.optimizers.Adam(0.1))


def train(model, scale, optimizer):
    variables = model.trainable_variables + list(scale)
    for _ in range(2):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum((model(np.float32([[1, 2]])) * scale[0]) ** 2)
        optimizer.apply_gradients(zip(tape.gradient(loss, variables), variables))
    return [variable.numpy() for variable in variables]


def case_training_resumes():
    first, second = parts(1.0), parts(5.0)
    train(**first)
    path = tf.train.Checkpoint(**first).save("run/net")
    restored = tf.train.Checkpoint(**second)
    restored.restore(tf.train.latest_checkpoint("run")).assert_existing_objects_matched()
    return [path, train(**second), int(second["optimizer"].iterations), restored.save("run/net")]


def case_only_the_model_is_restored():
    first, model = parts(1.0), parts(5.0)["model"]
    train(**first)
    tf.train.Checkpoint(model=model).restore(tf.train.Checkpoint(**first).write("net")).expect_partial()
    return model.get_weights()


def case_a_manager_keeps_the_last():
    checkpoint = tf.train.Checkpoint(step=tf.Variable(0))
    manager = tf.train.CheckpointManager(checkpoint, "./kept", max_to_keep=2)
    before = manager.latest_checkpoint
    checkpoint.restore(before)
    for number in (None, None, None, 70):
        checkpoint.step.assign_add(10)
        manager.save(number)
    again = tf.train.CheckpointManager(tf.train.Checkpoint(step=tf.Variable(0)), "./kept", 2)
    return [before, manager.checkpoints, again.restore_or_initialize(), again.checkpoint.step.numpy()]


def refuses_a_variable_of_another_shape():
    path = tf.train.Checkpoint(w=tf.Variable([1.0])).save("net")
    tf.train.Checkpoint(w=tf.Variable([1.0, 2.0])).restore(path)
