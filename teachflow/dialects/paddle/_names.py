"""The names that the real Paddle has, read only when a program wants one that we lack."""

from typing import Any

from teachflow.dialects import surface


def real_names(owner: str) -> list[str]:
    return surface.real_names_beside(__file__, owner)


def publish(namespace: dict[str, Any]) -> None:
    surface.publish(namespace, real_names)


def missing_attribute(thing: object, kind: str, name: str) -> AttributeError:
    return surface.missing(kind, name, dir(thing), real_names(kind))
