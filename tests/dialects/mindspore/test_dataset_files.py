"""Data sets on disk: their layouts, files as people save them, and files that are wrong."""

import gzip
import json
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from teachflow import TeachflowError
from teachflow.dialects.mindspore import dataset as ds

PIXELS = np.random.default_rng(0).integers(256, size=(6, 8, 3), dtype=np.uint8)
BOX = "<bndbox><xmin>1</xmin><ymin>2</ymin><xmax>6.5</xmax><ymax>5</ymax></bndbox>"
XML = f"<annotation>\n<object><name>\n猫\n</name>{BOX}</object>\n</annotation>\n"
NOTE = {
    "image_id": 4, "category_id": 8, "iscrowd": 0, "bbox": [1, 2, 5, 3.5], "area": 7.5,
    "segmentation": [[1, 2], [3, 4, 5, 6]], "keypoints": [1, 2, 2], "num_keypoints": 1,
    "caption": "a cat",
}  # fmt: skip
COCO = {
    "images": [{"id": 5, "file_name": "bare.jpg"}, {"id": 4, "file_name": "a.jpg"}],
    "categories": [{"id": 8, "name": "猫", "isthing": 1}],
    "annotations": [NOTE | {"segments_info": [NOTE, NOTE]}],
}
TEXTS = {
    "voc/Annotations/a.xml": XML,
    "voc/Annotations/bare.xml": "<annotation/>",
    "voc/ImageSets/Main/train.txt": "a\nbare\n",
    "voc/ImageSets/Segmentation/train.txt": "a\n",
    "coco.json": json.dumps(COCO, indent=1, ensure_ascii=False),
    "faces/list_attr_celeba.txt": "2\nHat Smiling\na.jpg  1 -1\nb.jpg -1  1\n",
    "faces/list_eval_partition.txt": "b.jpg 2\na.jpg 0\n",
}
PICTURES = [
    "pets/cat/a.png", "pets/dog/a.png", "voc/JPEGImages/a.jpg", "voc/SegmentationClass/a.png",
    "coco/a.jpg", "faces/a.jpg", "faces/b.jpg",
]  # fmt: skip
OPEN = {
    "mnist": lambda **k: ds.MnistDataset("mnist", shuffle=False),
    "cifar": lambda **k: ds.Cifar10Dataset("cifar", "test", shuffle=False),
    "pets": lambda **k: ds.ImageFolderDataset("pets", shuffle=False, **k),
    "voc": lambda **k: ds.VOCDataset("voc", "Detection", shuffle=False, **k),
    "coco": lambda **k: ds.CocoDataset("coco", "coco.json", shuffle=False, **k),
    "faces": lambda **k: ds.CelebADataset("faces", usage="test", shuffle=False, **k),
}


def made(name):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    return Path(name)


def rows(dataset, *without):
    found = dataset.create_dict_iterator(output_numpy=True)
    return [{k: v.tolist() for k, v in row.items() if k not in without} for row in found]


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in TEXTS.items():
        made(name).write_text(text, encoding="utf-8")
    for name in PICTURES:
        Image.fromarray(PIXELS).save(made(name))
    made("mnist/train-images-idx3-ubyte").write_bytes(
        struct.pack(">4i", 2051, 2, 28, 28) + bytes(range(196)) * 8
    )
    made("mnist/train-labels-idx1-ubyte").write_bytes(struct.pack(">2i", 2049, 2) + b"\7\3")
    made("cifar/test_batch.bin").write_bytes(b"\4" + b"\1" * 1024 + b"\2" * 1024 + b"\3" * 1024)


def test_mnist_may_be_gzipped_or_have_dots_in_its_names():
    plain = rows(OPEN["mnist"]())
    assert [row["label"] for row in plain] == [7, 3]
    images = Path("mnist/train-images-idx3-ubyte")
    Path(f"{images}.gz").write_bytes(gzip.compress(images.read_bytes()))
    images.unlink()
    Path("mnist/train-labels-idx1-ubyte").rename("mnist/train-labels.idx1-ubyte")
    assert rows(OPEN["mnist"]()) == plain


def test_cifar_100_has_two_labels():
    made("cifar/test.bin").write_bytes(b"\2" + Path("cifar/test_batch.bin").read_bytes())
    assert rows(ds.Cifar100Dataset("cifar")) == [
        {"image": [[[1, 2, 3]] * 32] * 32, "coarse_label": 2, "fine_label": 4}
    ]


def test_litter_is_passed_over_and_every_picture_becomes_rgb():
    for name in [".DS_Store", "cat/.DS_Store", "cat/Thumbs.db", "cat/._a.png", "__MACOSX/a.png",
                 ".ipynb_checkpoints/a.png", "notes.txt"]:  # fmt: skip
        made(f"pets/{name}").write_bytes(b"litter")
    grey = PIXELS[..., 0]
    Image.fromarray(grey).save("pets/dog/b.PNG")
    Image.fromarray(grey.astype(np.uint16) * 257).save("pets/dog/c.png")
    Image.fromarray(np.dstack([PIXELS, grey])).save(made("pets/dog/more/d.png"))
    colour, greys = PIXELS.tolist(), np.dstack([grey] * 3).tolist()
    dataset = OPEN["pets"](decode=True)
    assert dataset.get_class_indexing() == {"cat": 0, "dog": 1}
    assert [(row["label"], row["image"]) for row in rows(dataset)] == [
        (0, colour), (1, colour), (1, greys), (1, greys), (1, colour),
    ]  # fmt: skip


def test_class_indexing_and_extensions_choose_files():
    Image.fromarray(PIXELS).save("pets/dog/b.bmp")
    chosen = OPEN["pets"](class_indexing={"dog": 7}, extensions=[".PNG"])
    assert rows(chosen, "image") == [{"label": 7}]
    with pytest.raises(TeachflowError, match=r"missing folder.*cow"):
        OPEN["pets"](class_indexing={"cow": 0})


def test_a_picture_is_read_only_when_its_turn_comes(monkeypatch):
    dataset = OPEN["pets"](decode=True)
    Image.fromarray(PIXELS[::-1]).save("pets/cat/a.png")
    Path("pets/dog/a.png").unlink()
    monkeypatch.chdir("voc")
    assert len(dataset) == 2
    assert rows(dataset.take(1)) == [{"image": PIXELS[::-1].tolist(), "label": 0}]


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", " \r\n\r\n"])
def test_annotations_as_editors_save_them(start, newline):
    for name, text in TEXTS.items():
        Path(name).write_bytes((start + text.replace("\n", newline)).encode())
    Path("voc/JPEGImages/a.jpg").rename("voc/JPEGImages/a.JPG")
    assert rows(OPEN["voc"](), "image") == [
        {"bbox": [[1, 2, 5.5, 3]], "label": [[0]], "difficult": [[0]], "truncate": [[0]]}
    ]
    assert OPEN["voc"]().get_class_indexing() == {"猫": 0}
    assert rows(OPEN["coco"](), "image") == [
        {"bbox": [[1, 2, 5, 3.5]], "category_id": [[8]], "iscrowd": [[0]]}
    ]
    assert rows(OPEN["faces"](), "image") == [{"attr": [0, 1]}]


def test_voc_segmentation_gives_the_mask():
    assert rows(ds.VOCDataset("voc", decode=True), "image") == [{"target": PIXELS.tolist()}]


@pytest.mark.parametrize(
    ("task", "row"),
    [
        ("Stuff", {"segmentation": [[1, 2, -1, -1], [3, 4, 5, 6]], "iscrowd": [[0]]}),
        ("Keypoint", {"keypoints": [[1, 2, 2]], "num_keypoints": [[1]]}),
        ("Captioning", {"captions": [["a cat"]]}),
        ("Panoptic", {"category_id": [[8], [8]], "iscrowd": [[0], [0]], "area": [[7], [7]]}),
    ],
)
def test_coco_tasks(task, row):
    assert rows(OPEN["coco"](task=task), "image", "bbox") == [row]


@pytest.mark.parametrize("harm", ["missing", "truncated", "empty", "garbage"])
@pytest.mark.parametrize(
    "name",
    [
        "mnist/train-images-idx3-ubyte", "mnist/train-labels-idx1-ubyte", "cifar/test_batch.bin",
        "voc/JPEGImages/a.jpg", "voc/Annotations/a.xml", "coco/a.jpg", "coco.json", "faces/b.jpg",
        "faces/list_attr_celeba.txt", "faces/list_eval_partition.txt",
    ],
)  # fmt: skip
def test_a_bad_file_is_named_with_the_layout(name, harm):
    path = Path(name)
    data = path.read_bytes()
    path.unlink()
    if harm != "missing":
        path.write_bytes(
            {"truncated": data[: len(data) // 2], "empty": b""}.get(harm, b"\xff" * 99)
        )
    with pytest.raises(TeachflowError, match=r"The folder of \w+ holds") as caught:
        rows(OPEN[Path(path.parts[0]).stem](decode=True))
    assert path.name in caught.value.problem


def test_a_later_decode_names_the_file_too():
    Path("pets/dog/a.png").write_bytes(Path("pets/dog/a.png").read_bytes()[:100])
    with pytest.raises(TeachflowError, match=r"(?s)dog.a\.png' is damaged.*a folder for each"):
        rows(OPEN["pets"]().shuffle(2).map(ds.vision.Decode()))


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("coco.json", '"a.jpg"', '"../faces/a.jpg"', "not inside"),
        ("coco.json", '"iscrowd"', '"crowd"', "lacks a field 'iscrowd'"),
        ("coco.json", '"image_id": 4', '"image_id": 6', "image_id, 6, is no image's"),
        ("coco.json", "3.5", "null", "bbox is no number"),
        ("voc/Annotations/a.xml", "6.5", "0", r"runs from \(1, 2\) to \(0, 5\)"),
        ("faces/list_attr_celeba.txt", "-1  1", "-1", "line 4"),
        ("faces/list_attr_celeba.txt", "2", "3", "promises 3 pictures"),
    ],
)
def test_an_annotation_that_makes_no_sense_is_refused(name, old, new, message):
    Path(name).write_text(TEXTS[name].replace(old, new), encoding="utf-8")
    with pytest.raises(TeachflowError, match=message):
        rows(OPEN[Path(Path(name).parts[0]).stem]())


def test_the_wrong_folder_is_refused():
    with pytest.raises(TeachflowError, match="There is no folder 'nowhere'"):
        ds.MnistDataset("nowhere")
    with pytest.raises(TeachflowError, match="a folder for each class"):
        ds.ImageFolderDataset("pets/cat")
    with pytest.raises(TeachflowError, match="does not support decrypt"):
        OPEN["pets"](decrypt=print)
