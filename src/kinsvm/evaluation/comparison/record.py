"""What `compare` returns."""

from dataclasses import dataclass

import polars as pl

from kinsvm.common.arrays import Floats


@dataclass(frozen=True, eq=False)
class Comparison:
    """The runs of `compare`, their means and a verdict. Metrics are fractions from 0 to 1.

    A gain is the improvement in `metric` over the plain SVM on the same draws, so that more is
    always better. `labels` is null under the protocol "split".

    Attributes
    ----------
    protocol, metric : str
    verdict : tuple of str
        The findings in words, with a caveat if targets and sources share rows.
    summary : polars.DataFrame
        Over the tasks: labels, method, tasks, mean, se, gain, gain_se, and the gain's 95%
        interval in gain_low and gain_high.
    by_task : polars.DataFrame
        Over each task's draws: labels, task, method, draws, mean, se, gain, gain_se.
    runs : polars.DataFrame
        One row a fit: labels, task, repeat, method, train_rows, test_rows and every metric.
    overlap : polars.DataFrame
        task, rows, and in_sources: how many of them have the same features as a source's row.
    directions : tuple of str
        The tasks, and for a task with more than two classes each class.
    correlations : array of shape (n_directions, n_directions)
        Absolute correlations between the weights of SVMs fitted on all rows of each task.
    notes : tuple of str
        How the rows were drawn and the labels matched.
    """

    protocol: str
    metric: str
    verdict: tuple[str, ...]
    summary: pl.DataFrame
    by_task: pl.DataFrame
    runs: pl.DataFrame
    overlap: pl.DataFrame
    directions: tuple[str, ...]
    correlations: Floats
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return "\n".join(self.verdict) or repr(self.summary)
