"""Sending joblib's jobs to a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

from joblib import parallel_config

from kinsvm.common.errors import InputError, import_extra

_CONNECT_SECONDS = 10


@contextmanager
def on_cluster(scheduler: str | None) -> Iterator[None]:
    """Within this block, jobs go to the scheduler at that address. With None they stay here."""
    if scheduler is None:
        yield
        return
    distributed = import_extra("distributed", extra="dask", purpose="Running on a cluster")
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {scheduler!r}: {error}") from error
    with client, parallel_config(backend="dask"):
        yield
