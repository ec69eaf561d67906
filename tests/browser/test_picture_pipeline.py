"""The pipeline view shows each picture before and after each transform of one `map`."""

import base64
import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

SHOW = """%load_ext teachflow
import teachflow, mindspore.dataset as ds
from mindspore.dataset import vision
steps = [vision.RandomVerticalFlip(1), vision.CenterCrop(4), vision.Rescale(1 / 255, 0)]
pets = ds.ImageFolderDataset({folder!r}, decode=True)
teachflow.show(pets.map([*steps, vision.HWC2CHW()], "image"))"""


def test_each_transform_has_its_picture(lab, tmp_path):
    picture = np.random.default_rng(0).integers(50, 200, size=(6, 8, 3), dtype=np.uint8)
    (tmp_path / "cat").mkdir()
    Image.fromarray(picture).save(tmp_path / "cat" / "a.png")
    lab.create(SHOW.format(folder=str(tmp_path)))
    lab.run_all()
    view = lab.output(0)
    expect(view.locator(".tf-stage").nth(2)).to_contain_text("map(CenterCrop)")
    drawn = view.locator(".tf-item image")
    expect(drawn).to_have_count(5)
    cropped = picture[::-1][1:5, 2:6]
    for image, expected in zip(drawn.all(), [picture, picture[::-1], *[cropped] * 3]):
        expect(image).to_be_visible()
        png = base64.b64decode(image.get_attribute("href").partition(",")[2])
        np.testing.assert_array_equal(Image.open(io.BytesIO(png)).convert("RGB"), expected)
