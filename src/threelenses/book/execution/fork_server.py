"""Import the common libraries once, then fork one IPython kernel for each request.

This file runs as a script. It imports nothing from the package, so each kernel loads the
package's current source and reports only the modules that its page used.

A request is one line of JSON on stdin, with the keys `argv`, `cwd` and `env`. The reply is the
kernel's process ID on stdout. The first line of stdout is the processor time of the imports.
"""

import gc
import json
import os
import signal
import sys
import time
from importlib import import_module
from typing import Any

# None of these may start a thread on import, because a thread does not survive a fork.
PRELOADED_MODULES = (
    "ipykernel.kernelapp",
    "ipykernel.debugger",
    "anywidget",
    "matplotlib.pyplot",
    "pandas",
    "scipy.signal",
    "scipy.stats",
    "sklearn.ensemble",
    "sklearn.inspection",
    "sklearn.linear_model",
    "lightgbm",
    "shap",
)


def run_kernel(request: dict[str, Any]) -> None:
    """Replace the forked process's inherited state, and serve as a kernel."""
    os.setsid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    null_descriptor = os.open(os.devnull, os.O_RDWR)
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        os.dup2(null_descriptor, stream.fileno())
    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["env"])
    # Otherwise every page would inherit one random state, and an unseeded page would repeat.
    sys.modules["numpy"].random.seed()
    # With `parent_handle`, the kernel exits when this server does.
    kernel_application = sys.modules["ipykernel.kernelapp"].IPKernelApp
    kernel_application.launch_instance(request["argv"], parent_handle=os.getppid())


def serve_requests() -> None:
    gc.disable()
    for name in PRELOADED_MODULES:
        import_module(name)
    # The kernels' garbage collectors then skip the preloaded objects.
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the system reaps the kernels
    print(time.process_time(), flush=True)
    for line in sys.stdin:
        if process_id := os.fork():
            print(process_id, flush=True)
        else:
            try:
                run_kernel(json.loads(line))
            finally:
                os._exit(0)


if __name__ == "__main__":
    serve_requests()
