"""Refusing arguments outside their range. Every comparison is one that NaN fails."""

import math
from numbers import Integral, Real
from typing import Any

from kinsvm.common.errors import InputError

# The solvers square values and then square the result.
LARGEST_VALUE = 1e30


def check_count(name: str, value: Any, least: int = 1, most: float = math.inf) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"{name} must be a whole number {_span(least, most)}, not {value!r}.")
    return int(value)


def check_number(name: str, value: Any, *, zero: bool = False) -> float:
    """A finite number above 0, or from 0 on."""
    is_number = isinstance(value, Real) and float(value) < LARGEST_VALUE
    if not is_number or value < 0 or (value == 0 and not zero):
        wanted = "0 or more" if zero else "above 0"
        raise InputError(f"{name} must be a finite number, {wanted}, not {value!r}.")
    return float(value)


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
