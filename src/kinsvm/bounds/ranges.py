"""Refusing arguments outside a theorem's range. Every comparison is one that NaN fails."""

import math
from numbers import Integral

from kinsvm.common.errors import InputError


def check_count(name: str, value: int, least: int = 1, most: float = math.inf) -> None:
    if not isinstance(value, Integral) or not least <= value <= most:
        raise InputError(f"{name} must be a whole number {_span(least, most)}, not {value}.")


def check_range(name: str, value: float, least: float = 0, most: float = math.inf) -> None:
    if not (least <= value <= most and math.isfinite(value)):
        raise InputError(f"{name} must be a finite number {_span(least, most)}, not {value}.")


def check_positive(**values: float) -> None:
    for name, value in values.items():
        if not 0 < value < math.inf:
            raise InputError(f"{name} must be positive and finite, not {value}.")


def check_probability(**values: float) -> None:
    for name, value in values.items():
        if not 0 < value < 1:
            raise InputError(f"{name} must be above 0 and below 1, not {value}.")


def _span(least: float, most: float) -> str:
    return f"of at least {least}" if most == math.inf else f"from {least} to {most}"
