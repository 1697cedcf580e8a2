"""The format's version, and the steps that bring an older file up to it."""

from collections.abc import Callable
from typing import Any, TypeAlias

# An object as it comes from a file: its class's name, and its parameters and fitted attributes.
Stored: TypeAlias = tuple[str, dict[str, Any]]

# UPGRADES[0] takes an object of version 1 to version 2, and so on. Add a step whenever a stored
# name changes or means something else, or code needs a fitted attribute that older files lack.
# A new constructor parameter needs none, if its default is the old behaviour.
UPGRADES: list[Callable[[Stored], Stored]] = []


def current_version() -> int:
    return len(UPGRADES) + 1


def upgrade(stored: Stored, version: int) -> Stored:
    for step in UPGRADES[version - 1 :]:
        stored = step(stored)
    return stored
