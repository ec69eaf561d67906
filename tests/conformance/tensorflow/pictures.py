"""tf.image: decoding, resizing, cropping and recolouring, eagerly and in a pipeline."""

import io
from pathlib import Path

import numpy as np
import tensorflow as tf
from PIL import Image


def pixels(*shape, seed=0):
    return np.random.RandomState(seed).randint(256, size=shape).astype("uint8")


def floats(*shape):
    return pixels(*shape).astype("float32") / 255


def encoded(picture, format="PNG"):
    buffer = io.BytesIO()
    picture.save(buffer, format)
    return buffer.getvalue()


def in_a_graph(function, x):
    """The result, when only a run knows the height and the width."""
    traced = tf.function(function, input_signature=[tf.TensorSpec([None, None, 3], x.dtype)])
    return traced(x).numpy()


def case_decoding_keeps_or_changes_the_channels():
    rgba, rgb, grey = (Image.fromarray(pixels(2, 2, *last)) for last in ([4], [3], []))
    files = [encoded(picture) for picture in (rgba, rgb, grey, rgb.quantize(3))]
    decoded = [tf.io.decode_png(file, channels).numpy() for file in files for channels in (0, 3)]
    decoded += [tf.io.decode_png(file, 4).numpy() for file in files[1:3]]
    others = [tf.io.decode_image(encoded(rgb, "BMP")), tf.image.decode_jpeg(files[1]), tf.io.decode_image(files[2], 3, tf.float32)]
    shapes = [tf.io.decode_jpeg(encoded(picture, "JPEG"), channels).shape.as_list() for picture in (rgb, grey) for channels in (0, 1, 3)]
    return [decoded, [x.numpy() for x in others], shapes]


def refuses_to_decode_text():
    tf.io.decode_jpeg(b"<html>")


def refuses_to_read_a_missing_file():
    tf.io.read_file("absent.png")


def case_resizing():
    x = pixels(5, 4, 1)
    results = [tf.image.resize(x, size, method) for method in ("bilinear", "nearest", "area") for size in ([2, 3], [7, 6])]
    results += [tf.image.resize(pixels(2, 3, 6, 1), (4, 4), preserve_aspect_ratio=True), tf.image.resize_with_pad(x, 4, 7), tf.image.resize_with_pad(x, 8, 3)]
    return [result.numpy() for result in results]


def case_resizing_has_a_gradient():
    x = tf.Variable(floats(3, 4, 1))
    with tf.GradientTape() as tape:
        loss = tf.image.resize(x, [5, 2]) ** 2
    return tf.convert_to_tensor(tape.gradient(loss, x)).numpy()


def refuses_to_resize_a_picture_without_channels():
    tf.image.resize(pixels(4, 4), [2, 2])


GEOMETRY = [
    lambda x: tf.image.resize_with_crop_or_pad(x, 2, 7),
    lambda x: tf.image.resize_with_crop_or_pad(x, 6, 1),
    lambda x: tf.image.resize_with_pad(x, 2, 4),
    lambda x: tf.image.resize(x, tf.shape(x)[:2] // 2),
    lambda x: tf.image.central_crop(x, 0.5),
    tf.image.flip_left_right,
    tf.image.flip_up_down,
    tf.image.rot90,
    lambda x: tf.image.rot90(x, 3),
    tf.image.per_image_standardization,
]


def case_cropping_and_flipping():
    return [step(pixels(5, 4, 3)).numpy()[..., 0] for step in GEOMETRY]


def case_cropping_and_flipping_pictures_of_unknown_size():
    return [in_a_graph(step, pixels(5, 4, 3))[..., 0] for step in GEOMETRY]


def case_colours():
    steps = [
        lambda x: tf.image.adjust_brightness(x, 0.31),
        lambda x: tf.image.adjust_contrast(x, 1.7),
        lambda x: tf.image.adjust_saturation(x, 0.43),
        lambda x: tf.image.adjust_saturation(x, 3),
        lambda x: tf.image.adjust_hue(x, -0.21),
        lambda x: tf.image.grayscale_to_rgb(tf.image.rgb_to_grayscale(x)),
    ]
    x = pixels(2, 3, 3)
    x[0, 0], x[0, 1] = 0, 90
    return [step(picture).numpy() for step in steps for picture in (x, x.astype("float32") / 255)]


def case_converting_dtypes():
    convert = tf.image.convert_image_dtype
    wide = convert(pixels(4), tf.uint16)
    return [x.numpy() for x in (convert(pixels(4), tf.float32), convert(floats(4) * 2 - 0.5, tf.uint8, True), wide, convert(wide, tf.uint8))]


def case_seeded_augmentation():
    tf.random.set_seed(3)
    x, image = floats(3, 4, 3), tf.image
    results = [image.random_flip_left_right(x[..., :1]) for _ in range(4)] + [image.random_flip_up_down(floats(5, 2, 1, 1))]
    results += [image.random_crop(x, [2, 2, 3]) for _ in range(3)]
    results += [image.random_brightness(x[:1], 0.2), image.random_contrast(x[:1], 0.5, 2), image.random_hue(x[:1], 0.3), image.random_saturation(x[:1], 0.5, 1.5)]
    return [result.numpy() for result in results]


def refuses_a_crop_larger_than_the_picture():
    tf.image.random_crop(pixels(2, 2, 3), [3, 2, 3])


def case_a_distorted_box_covers_its_object():
    facts = set()
    for _ in range(20):
        begin, size, box = tf.image.sample_distorted_bounding_box([40, 60, 3], [[[0.5, 0.5, 0.6, 0.6]]], min_object_covered=1.0, area_range=[0.2, 0.5])
        corners, part = box.numpy().ravel(), tf.slice(pixels(40, 60, 3), begin, size).shape
        facts.add((bool((corners[:2] <= 0.501).all() and (corners[2:] >= 0.599).all()), 0.18 < part[0] * part[1] / 2400 < 0.53, part[2], box.shape.rank))
    return sorted(facts)


def case_a_folder_of_pictures_with_labels():
    for seed, name in enumerate(["rose/b.png", "daisy/a.png", "rose/a.png"]):
        Path("flowers", name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels(3 + seed, 4, 3, seed=seed)).save(Path("flowers", name))

    def load(path):
        picture = tf.image.resize(tf.io.decode_jpeg(tf.io.read_file(path), channels=3), [3, 3])
        cropped = tf.image.random_crop(tf.image.resize_with_crop_or_pad(picture, 2, 2), [2, 2, 3])
        return cropped, tf.argmax(tf.strings.split(path, "/")[-2] == np.array(["daisy", "rose"]))

    loaded = tf.data.Dataset.list_files("flowers/*/*.png", shuffle=False).map(load)
    shuffled = tf.data.Dataset.list_files(["flowers/rose/*", "flow*"], seed=2)
    return [str(loaded.element_spec), [x.numpy() for x in next(iter(loaded.batch(3)))], [path.numpy().decode() for path in shuffled]]
