"""Each page gets a fresh, single-threaded kernel under the capped instruction set."""

import pytest
from nbformat import v4

from threelenses.book.checks.running import run_page
from threelenses.book.execution.environment import get_startup_variables


def run_cells(*sources):
    cells = list(map(v4.new_code_cell, sources))
    return run_page(v4.new_notebook(cells=cells, metadata={"source_map": [0] * len(cells)}))


def get_printed_lines(source):
    run = run_cells(source)
    assert run.problems == []
    return run.outputs["0"][0]["data"]


def test_kernels_share_no_state():
    source = (
        "import os, numpy as np\n"
        "print(hasattr(np, 'marker'), os.listdir().count('file'))\n"
        "print(np.random.random())\n"
        "np.marker = open('file', 'w').close()"
    )
    first, second = get_printed_lines(source), get_printed_lines(source)
    assert first[0] == second[0] == "False 0"
    assert first[1] != second[1]


def test_libraries_obey_the_thread_limit_and_the_cap():
    threads, architectures = get_printed_lines(
        "from threadpoolctl import threadpool_info\n"
        "import numpy, scipy.linalg, sklearn\n"
        "print(*{pool['num_threads'] for pool in threadpool_info()})\n"
        "print(*{pool['architecture'] for pool in threadpool_info() if 'architecture' in pool})"
    )
    assert threads == "1"
    if "OPENBLAS_CORETYPE" not in get_startup_variables():
        pytest.skip("This processor has no AVX2, so it has no cap.")
    assert architectures.lower() == get_startup_variables()["OPENBLAS_CORETYPE"].lower()


def test_dead_kernel_is_reported():
    run = run_cells("import os; os._exit(1)")
    assert not run.complete
    assert "DeadKernelError" in run.problems[0][1]
