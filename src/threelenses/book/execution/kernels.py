"""Give each page a new kernel. On Linux it is forked from a process with the libraries loaded."""

import atexit
import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning import LocalProvisioner
from nbclient import NotebookClient
from nbformat import v4
from sphinx.errors import SphinxError
from sphinx.util import logging

from .environment import get_startup_variables

logger = logging.getLogger(__name__)

CELL_TIMEOUT_SECONDS = 300  # only to detect a hang
FORK_SERVER_SCRIPT = Path(__file__).with_name("fork_server.py")

_fork_server_lock = threading.Lock()


@contextmanager
def start_kernel() -> Iterator[NotebookClient]:
    """Yield the client of a new single-threaded kernel, whose working directory is empty."""
    with TemporaryDirectory() as directory:
        # With no kernel directories the page runs in this Python, whatever else is registered.
        manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        if sys.platform != "win32":
            manager.transport, manager.ip = "ipc", f"{directory}/kernel"
        # Windows has no fork, and the system libraries of macOS are unsafe after one.
        if sys.platform == "linux":
            manager.provisioner = ForkProvisioner(kernel_spec=manager.kernel_spec, parent=manager)
        client = NotebookClient(
            v4.new_notebook(), manager, timeout=CELL_TIMEOUT_SECONDS, shutdown_kernel="immediate"
        )
        client.reset_execution_trackers()
        environment = os.environ | get_startup_variables() | {"IPYTHONDIR": directory}
        with client.setup_kernel(
            cleanup_kc=True, cwd=directory, env=environment, stderr=subprocess.DEVNULL
        ):
            yield client


class ForkProvisioner(LocalProvisioner):
    """Launch a kernel by a request to the fork server."""

    async def launch_kernel(self, cmd: list[str], **kwargs: Any) -> Any:
        request = {"argv": cmd[cmd.index("-f") :], "cwd": kwargs["cwd"], "env": kwargs["env"]}
        with _fork_server_lock:
            server = get_fork_server(tuple(get_startup_variables().items()))
            print(json.dumps(request), file=server.stdin, flush=True)
            process_id = int(server.stdout.readline())
        self.process = ForkedProcess(process_id)
        self.pid = self.pgid = process_id
        return self.connection_info


class ForkedProcess(psutil.Process):
    """A child of the fork server, with the members of `Popen` that a provisioner uses."""

    stdin = stdout = stderr = None

    def poll(self) -> int | None:
        return None if self.is_running() else 0


@cache
def get_fork_server(startup_variables: tuple[tuple[str, str], ...]) -> Any:
    """Return the server process for `startup_variables`. It runs until this process exits."""
    with TemporaryFile("w+") as error_log:
        server: Any = subprocess.Popen(
            [sys.executable, "-P", FORK_SERVER_SCRIPT],
            env=os.environ | dict(startup_variables),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=error_log,
            text=True,
        )
        if not (import_seconds := server.stdout.readline()):
            error_log.seek(0)
            raise SphinxError(f"The pages' libraries could not be imported:\n{error_log.read()}")
    atexit.register(server.wait)
    atexit.register(server.kill)
    logger.info("imported the pages' libraries in %.1f s", float(import_seconds))
    return server
