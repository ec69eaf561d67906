"""Makes protobuf message classes from a table of fields, with no generated code.

>>> Point = message_classes({"Point": {1: "int32 x", 2: "repeated string labels"}})["Point"]
>>> Point.FromString(Point(x=3).SerializeToString()).x
3

A field is known in a file by its number alone. Those that a table leaves out are skipped.
"""

from collections.abc import Mapping
from typing import Any

Schema = Mapping[str, Mapping[int, str]]


def message_classes(schema: Schema) -> dict[str, Any]:
    """A class for each message, in version 2 of the format. Declare an enum as an int32.

    Before a field's type may stand "repeated", "packed" (repeated, in fewer bytes), "oneof" (at
    most one such field is set, and they are named "kind") or "map" (from strings to that type).
    """
    # Imported here, so that a program that saves nothing never waits for it.
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

    Field = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="schema.proto", syntax="proto2")
    for message_name, fields in schema.items():
        message = file.message_type.add(name=message_name)
        for number, declaration in fields.items():
            *before, kind, name = declaration.split()
            field = message.field.add(name=name, number=number, label=Field.LABEL_REPEATED)
            if before == ["map"]:
                pair = message.nested_type.add(name=f"{name.title()}Entry")
                pair.options.map_entry = True
                pair.field.add(name="key", number=1, type=Field.TYPE_STRING)
                pair.field.add(
                    name="value", number=2, type=Field.TYPE_MESSAGE, type_name=f".{kind}"
                )
                field.type, field.type_name = Field.TYPE_MESSAGE, f".{message_name}.{pair.name}"
            elif kind in schema:
                field.type, field.type_name = Field.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = Field.Type.Value(f"TYPE_{kind.upper()}")
            if before in ([], ["oneof"]):
                field.label = Field.LABEL_OPTIONAL
            if before == ["packed"]:
                field.options.packed = True
            if before == ["oneof"]:
                field.oneof_index = 0
        if any(field.HasField("oneof_index") for field in message.field):
            message.oneof_decl.add(name="kind")
    return dict(message_factory.GetMessages([file], descriptor_pool.DescriptorPool()))
