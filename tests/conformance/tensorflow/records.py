"""CSV, TFRecords and patterns in strings."""

import gzip
import re
import string
from pathlib import Path

import numpy as np
import tensorflow as tf


def plain(tensor):
    return repr(np.array(tensor.numpy(), object).tolist()) + tensor.dtype.name


def case_decode_csv():
    lines = ['1,2.5,"a, ""b"""', ",,", "-3,1e3,猫"]
    columns = tf.io.decode_csv(lines, [7, [0.5], "none"]) + tf.io.decode_csv("a;NA;c", [9, ""], ";", na_value="NA", select_cols=[1, 2])
    return list(map(plain, columns))


def refuses_a_missing_field_without_a_default():
    tf.io.decode_csv("1,", [[0], tf.constant([], tf.int32)])


def refuses_a_line_with_too_many_fields():
    tf.io.decode_csv("1,2,3", [0, 0])


def case_csv_dataset():
    Path("a.csv").write_bytes(b'id,name,age,fare\r\n1,"Ames,\nJo",22,7.25\r\n2,Li,,8\r\n')
    Path("b.gz").write_bytes(gzip.compress(b"1.5,2\n3,4"))
    chosen = tf.data.experimental.CsvDataset("a.csv", [tf.int32, tf.string, -1.0], header=True, select_cols=[0, 1, 2])
    packed = tf.data.experimental.CsvDataset("b.gz", [0.0] * 2, compression_type="GZIP")
    return [str(chosen), [list(map(plain, row)) for row in chosen], list(map(plain, next(iter(packed.batch(2)))))]


def example(**lists):
    kinds = {bytes: ("bytes_list", tf.train.BytesList), float: ("float_list", tf.train.FloatList), int: ("int64_list", tf.train.Int64List)}
    feature = {name: tf.train.Feature(**{kinds[type(v[0])][0]: kinds[type(v[0])][1](value=v)}) for name, v in lists.items()}
    return tf.train.Example(features=tf.train.Features(feature=feature))


def case_the_bytes_of_a_tfrecord_file():
    with tf.io.TFRecordWriter("a.tfrecord") as writer:
        for one in (example(n=[1, -2]), example(x=[0.5, 2.0]), example(s=[b"a\0"])):
            writer.write(one.SerializeToString())
    return [Path("a.tfrecord").read_bytes().hex(), str(one), one.features.feature["s"].WhichOneof("kind")]


def case_parsing_records():
    with tf.io.TFRecordWriter("a.tfrecord") as writer:
        writer.write(example(n=[1, 2], name=[b"a\0"], fare=[0.5]).SerializeToString())
        writer.write(example(n=[3, 4], name=[b""], other=[1]).SerializeToString())
    fixed = tf.io.FixedLenFeature
    features = {"name": fixed([], tf.string), "n": fixed([2], tf.int64), "fare": fixed([], tf.float32, -1.0)}
    parsed = tf.data.TFRecordDataset(["a.tfrecord"]).map(lambda record: tf.io.parse_single_example(record, features))
    return [str(parsed), {name: plain(x) for name, x in next(iter(parsed.batch(2))).items()}]


def refuses_a_feature_of_another_dtype():
    tf.io.parse_single_example(example(n=[1]).SerializeToString(), {"n": tf.io.FixedLenFeature([], tf.float32, 0.0)})


def refuses_a_damaged_record():
    with tf.io.TFRecordWriter("a.tfrecord") as writer:
        writer.write(b"hello")
    Path("a.tfrecord").write_bytes(Path("a.tfrecord").read_bytes().replace(b"hello", b"jello"))
    list(tf.data.TFRecordDataset("a.tfrecord"))


def case_regex_replace():
    replace, texts = tf.strings.regex_replace, [" It's <br />fine! ", "é猫 a1"]
    results = [replace(texts, "[%s]" % re.escape(string.punctuation), ""), replace(texts, r"(\w)(.)", r"\2\1", False), replace(texts, "[!猫]", r" \0")]
    return list(map(plain, results + [tf.strings.strip(texts)]))
