"""Limits on what a file may ask of memory. An environment variable raises each."""

import os
from dataclasses import dataclass

from kinsvm.common.errors import InputError


@dataclass(frozen=True)
class Limit:
    variable: str
    default: int
    unit: str

    @property
    def value(self) -> int:
        setting = os.environ.get(self.variable, self.default)
        try:
            return int(float(setting))
        except (ValueError, OverflowError):
            raise InputError(f"{self.variable} must be a number, not {setting!r}.") from None

    def check(self, amount: int, subject: str, advice: str = "") -> None:
        """Refuse an amount past the limit. The message goes on from `subject` with "more than"."""
        if amount > self.value:
            raise InputError(
                f"{subject} more than {self.value:,} {self.unit}. {advice}{' ' if advice else ''}"
                f"To raise this limit, set the environment variable {self.variable}."
            )


UNPACKED_BYTES = Limit("KINSVM_MAX_UNPACKED_BYTES", 2**31, "bytes")
MODEL_BYTES = Limit("KINSVM_MAX_MODEL_BYTES", 2**30, "bytes")
LINE_LENGTH = Limit("KINSVM_MAX_LINE_LENGTH", 2**26, "characters")
CLASSES = Limit("KINSVM_MAX_CLASSES", 1000, "classes")
