"""Which of a target's rows train a method and which test it."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from kinsvm.common.arrays import Ints
from kinsvm.common.errors import InputError
from kinsvm.common.ranges import check_count, check_number

_ATTEMPTS = 50  # with groups or rare classes, a random split may leave a class out


@dataclass(frozen=True)
class Draw:
    """Positions of rows. `validation` is empty in the protocol "few"."""

    train: Ints
    validation: Ints
    test: Ints


@dataclass(frozen=True)
class Protocol:
    """How rows are drawn; `compare` describes the fields."""

    name: Literal["few", "split"]
    labels: tuple[int | None, ...]
    repeats: int
    max_test_rows: int
    prevalence: float | None
    random_state: int

    def draws(self, task: str, labels: int | None, codes: Ints, groups: Ints) -> list[Draw]:
        """One draw for each repeat, or none if the task is too small for so many labels.

        A draw depends on nothing but these arguments, so every method, every choice of targets
        and every worker sees the same rows.
        """
        found = []
        for repeat in range(self.repeats):
            seed = [self.random_state, zlib.crc32(task.encode()), labels or 0, repeat]
            draw = next(self._attempts(labels, codes, groups, np.random.default_rng(seed)), None)
            if draw is None:
                return []
            found.append(draw)
        return found

    def _attempts(
        self, labels: int | None, codes: Ints, groups: Ints, rng: np.random.Generator
    ) -> Iterator[Draw]:
        n_classes = int(codes.max()) + 1
        for _ in range(_ATTEMPTS):
            if labels is None:
                draw = _halves_and_quarters(groups, rng)
                parts = [draw.train, draw.validation, draw.test]
            else:
                quotas = self._quotas(labels, n_classes)
                draw = _few(quotas, codes, groups, self.max_test_rows, rng)
                parts = [draw.train, draw.test]
            if all(len(np.unique(codes[part])) == n_classes for part in parts):
                yield draw

    def _quotas(self, labels: int, n_classes: int) -> Ints:
        if self.prevalence is None:
            return (labels + np.arange(n_classes)[::-1]) // n_classes
        if n_classes != 2:
            raise InputError(f"prevalence needs two classes, but there are {n_classes}.")
        positives = min(max(round(self.prevalence * labels), 1), labels - 1)
        return np.array([labels - positives, positives])


def check_protocol(
    name: Any, labels: Any, repeats: Any, max_test_rows: Any, prevalence: Any, random_state: Any
) -> Protocol:
    if name not in ("few", "split"):
        raise InputError(f"protocol must be 'few' or 'split', not {name!r}.")
    if name == "split" and (labels is not None or prevalence is not None):
        raise InputError(
            "The protocol 'split' trains on half of each task: it takes no labels or prevalence."
        )
    if prevalence is not None and check_number("prevalence", prevalence) >= 1:
        raise InputError(f"prevalence must be below 1, not {prevalence}.")
    wanted = np.atleast_1d((20, 100) if labels is None else labels).tolist()
    counts = sorted({check_count("Each of labels", count, least=2) for count in wanted})
    if not counts:
        raise InputError("labels must hold at least one count.")
    default_repeats = 10 if name == "few" else 250
    return Protocol(
        name,
        tuple(counts) if name == "few" else (None,),
        check_count("repeats", default_repeats if repeats is None else repeats),
        check_count("max_test_rows", max_test_rows, least=2),
        prevalence,
        check_count("random_state", random_state, least=0),
    )


def _few(
    quotas: Ints, codes: Ints, groups: Ints, max_test_rows: int, rng: np.random.Generator
) -> Draw:
    """So many rows of each class, and test rows from the groups that these leave untouched."""
    place = rng.permutation(int(groups.max()) + 1)[groups]
    # Drawing from about half of the groups is varied, and still leaves groups to test on.
    reach = np.sort(place)[(len(place) - 1) // 2] - 1
    for code, quota in enumerate(quotas):
        places = np.sort(place[codes == code])
        reach = max(reach, places[min(quota, len(places)) - 1])
    pools = [np.flatnonzero((codes == code) & (place <= reach)) for code in range(len(quotas))]
    picks = [rng.permutation(pool)[:quota] for pool, quota in zip(pools, quotas, strict=True)]
    train = np.sort(np.concatenate(picks))
    rest = np.flatnonzero(~np.isin(groups, groups[train]))
    return Draw(train, train[:0], np.sort(rng.permutation(rest)[:max_test_rows]))


def _halves_and_quarters(groups: Ints, rng: np.random.Generator) -> Draw:
    """50, 25 and 25% of the rows; a group goes where its middle row falls."""
    place = rng.permutation(int(groups.max()) + 1)[groups]
    sizes = np.bincount(place)
    middles = (np.cumsum(sizes) - sizes / 2) / len(groups)
    part = np.digitize(middles, [0.5, 0.75])[place]
    return Draw(*(np.flatnonzero(part == number) for number in range(3)))
