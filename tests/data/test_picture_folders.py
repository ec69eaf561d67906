"""A folder of pictures gives what a viewer shows, at one size."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import teachflow as flow
from teachflow import nn
from teachflow.data import Dataset, picture_folders
from tests.support.refusals import refused


@pytest.fixture
def save(tmp_path):
    def save(name, picture=None, **options):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (picture or Image.new("RGB", (9, 5), "red")).save(path, **options)
        return path

    return save


def test_mixed_sizes_and_modes_among_stray_files(save, tmp_path):
    grey = Image.new("RGB", (30, 7), (51, 51, 51))
    save("猫/a.JPG", grey.resize((400, 300)))
    save("猫/b.png", grey.convert("L"))
    save("猫/more/c.gif", grey.quantize())
    save("狗/d.jpg", grey.convert("CMYK"))
    save("狗/e.png", Image.fromarray(np.full((3, 3), 51 * 257, "uint16")))
    save(".ipynb_checkpoints/f.png")
    save("cover.png")
    (tmp_path / "notes").mkdir()
    for stray in ("猫/Thumbs.db", "猫/._a.JPG", "狗/.DS_Store", "notes/read me.txt"):
        (tmp_path / stray).write_text("no picture")
    dataset = Dataset.from_picture_folder(tmp_path, (4, 6))
    [(x, y)] = dataset.batch(8)
    assert (dataset.classes, y.tolist(), y.dtype) == (["狗", "猫"], [0, 0, 1, 1, 1], "int64")
    assert_allclose(x, np.full((5, 3, 4, 6), 0.2, "float32"), atol=0.005, strict=True)
    assert nn.Conv2d(3, 2, 3)(x).shape == (5, 2, 2, 4)
    x, _ = next(iter(Dataset.from_picture_folder(tmp_path, 4, channels=1).shuffle().split(2)[0]))
    assert_allclose(x, np.full((1, 4, 4), 0.2, "float32"), atol=0.005, strict=True)
    assert "[5, 3, 4, 6] float32" in flow.show(dataset.shuffle().batch(8)).drawing.svg()


@pytest.mark.parametrize("ending", ["jpg", "png", "tif", "webp"])
def test_a_photo_is_turned_upright(save, tmp_path, ending):
    upright = np.zeros((64, 32), "uint8")
    upright[:32, :16] = 255
    exif = Image.Exif()
    exif[0x0112] = 6  # turn clockwise to view
    save(f"a/1.{ending}", Image.fromarray(np.rot90(upright)).convert("RGB"), exif=exif)
    [(x, _)] = Dataset.from_picture_folder(tmp_path, 8)
    assert x[0, 1::5, 1::5].round().tolist() == [[1, 0], [0, 0]]


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_what_is_transparent_is_white(save, tmp_path, mode):
    drawing = Image.new("RGBA", (2, 2))
    drawing.putpixel((0, 0), (0, 0, 0, 255))
    save("a/1.png", drawing.convert(mode))
    [(x, _)] = Dataset.from_picture_folder(tmp_path, 2)
    assert x.tolist() == [[[0, 1], [1, 1]]] * 3


def test_classes_are_numbered_by_name_or_like_another_dataset(save, tmp_path):
    for name in ("train/10", "train/9", "train/2", "test/10", "other/7"):
        save(f"{name}/1.png")
    train = Dataset.from_picture_folder(tmp_path / "train", 2)
    [(_, y)] = Dataset.from_picture_folder(tmp_path / "test", 2, like=train)
    assert (train.classes, y) == (["2", "9", "10"], 2)
    with refused("7", "no class"):
        Dataset.from_picture_folder(tmp_path / "other", 2, like=train)
    with refused("train", "probably not a class"):
        Dataset.from_picture_folder(tmp_path, 2)
    with refused("a folder for each class"):
        Dataset.from_picture_folder(tmp_path / "test" / "10", 2)


@pytest.mark.parametrize("kept", [0, 20, 700])
def test_a_damaged_picture_is_named_at_once(save, tmp_path, kept):
    path = save("a/坏.jpg", Image.effect_noise((64, 64), 50))
    path.write_bytes(path.read_bytes()[:kept])
    with refused("坏.jpg", "damaged"):
        Dataset.from_picture_folder(tmp_path, 8)


def test_too_much_is_refused_before_any_is_read(save, tmp_path, monkeypatch):
    save("a/1.png").write_text("never read")
    monkeypatch.setattr(picture_folders, "MOST_BYTES", 100)
    with refused("smaller size"):
        Dataset.from_picture_folder(tmp_path, 8)
    with refused("size is 0"):
        Dataset.from_picture_folder(tmp_path, 0)
