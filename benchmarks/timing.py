"""Timing rivals against each other on a noisy machine."""

import statistics
import time
from collections.abc import Callable, Mapping
from typing import Any


def race(entrants: Mapping[str, Callable[[], Any]], rounds: int) -> dict[str, tuple[float, Any]]:
    """Each entrant's median seconds and last result.

    They take turns, so that a slow spell hits them all. One that takes over 5 s runs only once.
    """
    seconds: dict[str, list[float]] = {name: [] for name in entrants}
    results = {}
    for _ in range(rounds):
        for name, run in entrants.items():
            if seconds[name] and seconds[name][0] > 5:
                continue
            start = time.perf_counter()
            results[name] = run()
            seconds[name].append(time.perf_counter() - start)
    return {name: (statistics.median(seconds[name]), results[name]) for name in entrants}


def print_race(title: str, times: Mapping[str, tuple[float, Any]]) -> None:
    """Times as multiples of the first entrant's, with each result as a note."""
    print(f"\n{title}")
    ours = next(iter(times.values()))[0]
    for name, (seconds, note) in times.items():
        print(f"  {name:38} {seconds:9.4f} s {seconds / ours:8.2f}×   {note}", flush=True)
