import gc
import os

import pytest

# Set before NumPy and the boosting libraries load, and inherited by child processes. The test data
# is too small to gain from threads, and idle threads spin while xdist's other worker needs the CPU.
for variable in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
    os.environ[f"{variable}_NUM_THREADS"] = "1"
os.environ["OMP_WAIT_POLICY"] = "PASSIVE"  # for the tests that ask for several threads
os.environ["POLARS_MAX_THREADS"] = "1"

# Collection and parsed HTML allocate millions of long-lived objects. At the default threshold the
# garbage collector scans them repeatedly.
gc.set_threshold(100_000)


def pytest_collection_finish():
    """Exclude the imported modules and collected tests from later garbage collections."""
    gc.freeze()


@pytest.fixture(scope="session")
def browser():
    """One for all folders, since Playwright cannot be started twice in a thread."""
    from threelenses.book.browser import chromium  # the oldest environment has no Playwright

    with chromium() as browser:
        yield browser
