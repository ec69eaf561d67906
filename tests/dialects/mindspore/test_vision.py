"""Picture transforms, beyond the conformance cases."""

import importlib
import io

import numpy as np
import pytest
from PIL import Image

import teachflow
from teachflow.dialects.mindspore import dataset as ds
from teachflow.dialects.mindspore.dataset import vision

PICTURE = np.random.default_rng(0).integers(256, size=(6, 8, 3), dtype=np.uint8)
ROW = np.float32([[0, 8, 4, 20]])


@pytest.mark.parametrize(
    ("transform", "expected"),
    [
        (vision.Resize((1, 2)), [[4, 12]]),
        (vision.Resize((1, 2), vision.Inter.NEAREST), [[0, 4]]),
        (vision.Resize((1, 3), vision.Inter.AREA), [[2, 6, 16]]),
        (vision.Resize((1, 2), vision.Inter.BICUBIC), [[4.375, 11.625]]),
        (vision.Pad((1, 0), 9), [[9, 0, 8, 4, 20, 9]]),
        (vision.Pad((2, 0, 0, 0), padding_mode=vision.Border.REFLECT), [[4, 8, 0, 8, 4, 20]]),
        (vision.CenterCrop((2, 1)), [[0], [8]]),
        (vision.RandomRotation((90, 90), expand=True), [[20], [4], [8], [0]]),
        (vision.Normalize([4], [2]), [[-2, 2, 0, 8]]),
    ],
)
def test_values(transform, expected):
    np.testing.assert_allclose(transform(ROW), expected, atol=1e-5)


@pytest.mark.parametrize(
    "transform",
    [
        vision.Resize((5, 5)), vision.CenterCrop(5), vision.RandomCrop(5, 1),
        vision.RandomResizedCrop(5),
    ],
    ids=repr,
)  # fmt: skip
def test_each_kind_of_picture_stays_that_kind(transform):
    assert transform(PICTURE[..., 0]).shape == (5, 5)
    assert transform(PICTURE[..., :1]).shape == (5, 5, 1)
    assert transform(np.stack([PICTURE] * 2)).shape == (2, 5, 5, 3)
    assert transform(PICTURE.astype(np.float64)).dtype == np.float64
    assert transform(Image.fromarray(PICTURE)).size == (5, 5)


def test_colours():
    red = np.uint8([[[200, 0, 0]]])
    assert vision.RandomColorAdjust((0.5, 0.5))(red).tolist() == [[[100, 0, 0]]]
    assert vision.RandomColorAdjust(hue=(1 / 3, 1 / 3))(red).tolist() == [[[0, 200, 0]]]
    assert vision.Grayscale(3)(red).tolist() == [[[60, 60, 60]]]


def test_random_transforms_vary_obey_the_seed_and_keep_a_mask_in_step():
    def crops():
        teachflow.seed(3)
        return [vision.RandomCrop(3)(PICTURE, PICTURE[..., 0]) for _ in range(20)]

    np.testing.assert_equal(first := crops(), crops())
    assert len({picture.tobytes() for picture, _ in first}) > 8
    assert all(np.array_equal(picture[..., 0], mask) for picture, mask in first)
    flip = vision.RandomHorizontalFlip(0.25)
    assert 70 < sum(flip(ROW)[0, 0] == 20 for _ in range(400)) < 130


def test_showing_a_pipeline_does_not_change_its_next_pass():
    def first_pass(look):
        teachflow.seed(1)
        dataset = ds.NumpySlicesDataset(np.stack([PICTURE] * 5), "image").map(vision.RandomCrop(4))
        look(dataset)
        return [picture.asnumpy() for [picture] in dataset]

    np.testing.assert_equal(first_pass(teachflow.show), first_pass(len))


@pytest.mark.parametrize("package", ["vision", "transforms.vision"])
def test_old_spellings(package):
    teachflow.enable()
    c, py = (
        importlib.import_module(f"mindspore.dataset.{package}.{kind}_transforms")
        for kind in ("c", "py")
    )
    Image.fromarray(PICTURE).save(file := io.BytesIO(), "PNG")
    np.testing.assert_array_equal(c.Decode(rgb=True)(file.getvalue()), PICTURE)
    tensor = py.ToTensor()(py.Decode()(file.getvalue()))
    np.testing.assert_array_equal(py.Normalize([0, 0, 1], [1, 1, 1])(tensor)[2], tensor[2] - 1)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: vision.Resize(4)(PICTURE.ravel()), r"put vision.Decode\(\) first"),
        (lambda: vision.Decode()(PICTURE), "decoded already"),
        (lambda: vision.Decode()(b"words"), "cannot read these bytes"),
        (lambda: vision.Normalize([0] * 3, [1] * 3)(vision.HWC2CHW()(PICTURE)), "is_hwc=False"),
        (lambda: vision.Normalize([0], [0]), "no std 0"),
        (lambda: vision.RandomCrop(7)(PICTURE), "pad_if_needed"),
        (lambda: vision.ToPIL()(ROW), "before Rescale"),
        (lambda: vision.Resize(10**6), "within 16,384"),
        (lambda: vision.Resize(4, "linear"), "Inter.BILINEAR"),
        (lambda: vision.Resize(32, 32), r"as a pair: Resize\(\(32, 32\)\)"),
        (lambda: vision.Resize(shape=4), "it takes: size, interpolation"),
        (lambda: vision.AutoAugment, "exists in the real framework"),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises(teachflow.TeachflowError, match=message):
        mistake()


CHANGES = {
    "nothing": lambda picture: picture,
    "resize": vision.Resize((4, 5)),
    "crop": vision.CenterCrop(4),
    "pad": vision.Pad(1, padding_mode=vision.Border.EDGE),
    "flip": vision.RandomHorizontalFlip(1.0),
    "turn": vision.RandomRotation((20, 20), vision.Inter.BILINEAR),
    "resized crop": vision.RandomResizedCrop(3, (1, 1), (4 / 3, 4 / 3)),
    "grey": vision.Grayscale(),
    "brighten": vision.RandomColorAdjust(brightness=(0.5, 0.5)),
}


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("name", CHANGES)
def test_a_16_bit_image_is_transformed_as_its_8_bit_twin(name, order):
    greys = PICTURE[..., 0]
    deep = (greys.astype("uint16") * 256 + greys // 2).astype(f"{order}u2")
    got, expected = (vision.ToTensor()(CHANGES[name](Image.fromarray(x))) for x in (deep, greys))
    np.testing.assert_allclose(got, expected, atol=2 / 255, strict=True)


@pytest.mark.parametrize("mode", ["P", "CMYK", "YCbCr"])
@pytest.mark.parametrize("name", ["pad", "flip", "grey", "brighten"])
def test_an_image_keeps_its_colours_in_any_mode(name, mode):
    image = Image.fromarray(PICTURE).convert(mode)
    got, expected = (CHANGES[name](x).convert("RGB") for x in (image, image.convert("RGB")))
    np.testing.assert_array_equal(got, expected)


def test_to_tensor_refuses_an_array_that_it_would_not_bring_within_1():
    with pytest.raises(teachflow.TeachflowError, match="reaches 40000"):
        vision.ToTensor()(np.full((2, 2), 40_000, "uint16"))
