"""A real Jupyter server on loopback, as Binder would hand one to a reader."""

import json
import os
import secrets
import socket
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.request import ProxyHandler, Request, build_opener

OPTIONS = [
    *("--no-browser", "--allow-root", "--ip=127.0.0.1"),
    "--LabApp.expose_app_in_browser=True",
    # Or JupyterLab itself would call out, for news and for extensions.
    *("--LabApp.news_url=None", "--LabApp.extension_manager=readonly"),
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]


@dataclass
class Jupyter:
    process: subprocess.Popen
    url: str
    token: str

    @property
    def ready(self):
        """The event with which Binder would announce this server."""
        return {"phase": "ready", "message": "running\n", "url": self.url, "token": self.token}

    def ask(self, path, method="GET", body=None):
        data = json.dumps(body).encode() if body else None
        headers = {"Authorization": f"token {self.token}"}
        request = Request(f"{self.url}api/{path}", data, headers, method=method)
        with build_opener(ProxyHandler({})).open(request, timeout=120) as response:
            return json.loads(response.read() or "null")

    def kernels(self):
        return [kernel["id"] for kernel in self.ask("kernels")]


@contextmanager
def jupyter_server(tools, home, state, site, **variables):
    """Run the JupyterLab in the folder `tools`, and let pages from `site` use it."""
    token = secrets.token_hex(16)
    folders = {f"JUPYTER_{kind}_DIR": str(state) for kind in ("RUNTIME", "CONFIG", "DATA")}
    environment = os.environ | folders | {"JUPYTER_TOKEN": token} | variables
    # The server in Binder's image cannot take port 0. If this one is taken, it tries the next.
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = f"--port={free.getsockname()[1]}"
    origin = f"--ServerApp.allow_origin={site.rstrip('/')}"
    command = [tools / "jupyter-lab", *OPTIONS, port, origin]
    with subprocess.Popen(command, cwd=home, env=environment) as process:
        try:
            deadline = time.monotonic() + 180
            while not list(state.glob("jpserver-*-open.html")):
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.2)
            (details,) = state.glob("jpserver-*.json")
            yield Jupyter(process, json.loads(details.read_bytes())["url"], token)
        finally:
            process.terminate()
