from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of real data beside the checkout; docs/data.md says what it holds."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data sets are not beside the checkout")
    return folder


def pytest_make_parametrize_id(val, argname):
    """Bytes may hold a time stamp, and parallel workers must agree on every test's name."""
    return argname if isinstance(val, bytes) else None
