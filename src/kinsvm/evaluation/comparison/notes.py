"""What a reader needs to know to trust a comparison, in words."""

from collections import Counter

import polars as pl

from kinsvm.evaluation.comparison.draws import Protocol
from kinsvm.evaluation.comparison.methods import JOINT

_MATCHES = {
    "name": "by the labels' names",
    "direction": "by which way round the class means agree on the drawn rows",
    "left out": "not at all, so that the source was left out",
}


def write_notes(
    protocol: Protocol,
    methods: list[str],
    matches: list[str],
    overlap: pl.DataFrame,
    grouped: bool,
    disjoint: bool,
) -> tuple[str, ...]:
    grouping = " A group's rows stayed on one side of every split." if grouped else ""
    notes = [_on_protocol(protocol) + grouping]
    if matches:
        joint = " and ".join(name for name in methods if name in JOINT)
        ways = "; ".join(f"{count} {_MATCHES[way]}" for way, count in Counter(matches).items())
        notes.append(
            f"For {joint}, labels must mean the same in every task. Of the {len(matches)} pairs of "
            f"a target and a source, they were matched as follows: {ways}."
        )
    if disjoint:
        notes.append("Each row that a target shared with its sources was given to one side only.")
    elif not overlap["in_sources"].sum():
        notes.append("No row of a target occurs in its sources.")
    return tuple(notes)


def warn_of_overlap(overlap: pl.DataFrame) -> list[str]:
    shared, rows = int(overlap["in_sources"].sum()), int(overlap["rows"].sum())
    caveat = (
        f"{shared:,} of the targets' {rows:,} rows ({shared / rows:.1%}) also occur in a source, "
        "which inflates a gain. For the gain on new rows, pass --disjoint (disjoint=True)."
    )
    return [caveat] if shared else []


def _on_protocol(protocol: Protocol) -> str:
    opening = "Each target learned from the other tasks alone."
    if protocol.name == "split":
        return (
            f"{opening} Each of {protocol.repeats} random splits trained on half of its rows, "
            "chose settings on a quarter and tested on a quarter."
        )
    shares = (
        "equally many rows of each class"
        if protocol.prevalence is None
        else f"rows of which {protocol.prevalence:.0%} were of the second class"
    )
    return (
        f"{opening} Each of {protocol.repeats} draws trained on {shares}, and tested on up to "
        f"{protocol.max_test_rows} of the others."
    )
