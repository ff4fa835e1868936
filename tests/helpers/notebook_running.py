"""Run notebooks, in this Python or in another environment, given as its bin folder."""

import json
import os
import sys
from functools import cache

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

from helpers.support import ROOT, built, run

ONE_THREAD = {"OMP_NUM_THREADS": 1, "OPENBLAS_NUM_THREADS": 1}


def execute_here(notebook, folder, *, allow_errors=False, **variables):
    """Run All in this Python, on the package's sources, leaving the outputs in `notebook`."""
    # No kernel folders: the notebook must run in this Python, whatever else is registered.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    if sys.platform != "win32":
        manager.transport, manager.ip = "ipc", str(folder / "k")
    settings = {**ONE_THREAD, "PYTHONPATH": ROOT / "src", "IPYTHONDIR": folder, **variables}
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    environment |= {name: str(value) for name, value in settings.items()}
    client = NotebookClient(notebook, manager, timeout=300, allow_errors=allow_errors)
    client.execute(cwd=folder, env=environment, cleanup_kc=True)


@cache
def build_font_cache(tools):
    """Otherwise Matplotlib builds it in the first notebook, and reports that on stderr."""
    run(tools / "python", "-c", "import matplotlib.font_manager", check=True)


def execute(tools, path):
    """Run All, which must reach the end, and give the outputs of every cell."""
    build_font_cache(tools)
    run(tools / "jupyter-execute", "--inplace", path, cwd=path.parent, check=True, **ONE_THREAD)
    cells = json.loads(path.read_bytes())["cells"]
    return [output for cell in cells for output in cell.get("outputs", [])]


def assert_runs_cleanly(tools, folder, page):
    outputs = execute(tools, folder / f"{page}.ipynb")
    assert outputs
    stderr = [output["text"] for output in outputs if output.get("name") == "stderr"]
    assert not stderr, stderr
    # A folded cell's error does not stop the run, so it must be looked for.
    errors = [output["evalue"] for output in outputs if output["output_type"] == "error"]
    assert not errors, errors
    asked = sum(
        "data-question" in "".join(out.get("data", {}).get("text/html", "")) for out in outputs
    )
    assert asked == len(built(page).select("[data-question]")), f"{asked} questions were shown"
