"""The fields that we use of a ProgramDesc, which is the one message in a `__model__` file."""

from functools import cache
from typing import Any

from teachflow.files.protobuf import Schema, message_classes

SCHEMA: Schema = {
    "ProgramDesc": {1: "repeated BlockDesc blocks", 4: "Version version"},
    "Version": {1: "int64 version"},
    "BlockDesc": {
        1: "int32 idx",
        2: "int32 parent_idx",
        3: "repeated VarDesc vars",
        4: "repeated OpDesc ops",
    },
    "VarDesc": {
        1: "string name",
        2: "VarType type",
        3: "bool persistable",
        4: "bool need_check_feed",
    },
    "VarType": {1: "int32 type", 3: "LoDTensorDesc lod_tensor", 4: "LoDTensorDesc tensor_array"},
    "LoDTensorDesc": {1: "TensorDesc tensor", 2: "int32 lod_level"},
    "TensorDesc": {1: "int32 data_type", 2: "repeated int64 dims"},
    "OpDesc": {
        1: "repeated Slot inputs",
        2: "repeated Slot outputs",
        3: "string type",
        4: "repeated Attr attrs",
    },
    "Slot": {1: "string parameter", 2: "repeated string arguments"},
    "Attr": {
        1: "string name",
        2: "int32 type",  # which one of the other fields holds the value: see ATTRIBUTE_FIELDS
        3: "int32 i",
        4: "float f",
        5: "string s",
        6: "repeated int32 ints",
        7: "repeated float floats",
        8: "repeated string strings",
        10: "bool b",
        11: "repeated bool bools",
        12: "int32 block_idx",
        13: "int64 l",
        14: "repeated int32 blocks_idx",
        15: "repeated int64 longs",
    },
}

ATTRIBUTE_FIELDS = (
    "i", "f", "s", "ints", "floats", "strings", "b", "bools", "block_idx", "l", "blocks_idx",
    "longs",
)  # fmt: skip


@cache
def _classes() -> dict[str, Any]:
    return message_classes(SCHEMA)


def message(kind: str) -> Any:
    """The class for one kind of message."""
    return _classes()[kind]
