"""Binder and Thebe's host on a loopback origin of their own, which send what a test gives them."""

import json
import re
from contextlib import contextmanager, suppress
from queue import Empty, Queue
from select import select
from threading import Event

from helpers.support import run
from threelenses.book.browser import QuietHandler, serve

HEARTBEAT = ":keepalive\n\n"
FINISH, BREAK = object(), object()


class StandIn:
    def __init__(self):
        self.address, self.streams = None, []
        self.reset()

    def reset(self):
        for stream in self.streams:
            stream.put(BREAK)
        self.launches, self.streams, self.script = [], [], []
        self.status, self.thebe, self.hung_up = 200, "whole", Event()

    def answer_with(self, *events):
        """What each new launch is sent at once. After that it is silent until `send`."""
        self.script = events

    def send(self, *events):
        for event in events:
            self.streams[-1].put(event)

    def adopt(self, site):
        """Point a built site at this server, in place of the real ones."""
        for page in site.glob("chapters/**/*.html"):
            html = page.read_text("utf-8").replace("https://mybinder.org", self.address.rstrip("/"))
            html = re.sub(r"https://\S+/thebe@0\.9\.3/", f"{self.address}package/", html)
            page.write_text(html, "utf-8")


def _handler(binder):
    class Handler(QuietHandler):
        # Only with chunks can a client tell a broken stream from a finished one.
        protocol_version = "HTTP/1.1"

        def end_headers(self):
            self.send_header("Access-Control-Allow-Origin", "*")
            self.send_header("Connection", "close")
            super().end_headers()

        def do_GET(self):
            with suppress(ConnectionError):
                if self.path.startswith("/build/"):
                    self.launch()
                elif binder.thebe == "hanging":
                    self.stream(Queue(), "text/javascript")
                elif binder.thebe == "altered":
                    self.stream(queue_of("window.altered = true;", FINISH), "text/javascript")
                else:
                    super().do_GET()

        def launch(self):
            binder.streams.append(events := queue_of(*binder.script))
            binder.launches.append(self.path)
            if self.headers["Accept"] != "text/event-stream":
                self.send_error(400)
            elif binder.status != 200:
                self.send_error(binder.status)
            else:
                self.stream(events, "text/event-stream")

        def stream(self, events, kind):
            hung_up = binder.hung_up
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
            while True:
                try:
                    event = events.get(timeout=0.05)
                except Empty:
                    if select([self.connection], [], [], 0)[0]:
                        return hung_up.set()
                    continue
                if event is BREAK:
                    return None
                if event is FINISH:
                    return self.wfile.write(b"0\r\n\r\n")
                text = event if isinstance(event, str) else f"data: {json.dumps(event)}\n\n"
                self.wfile.write(b"%x\r\n%b\r\n" % (len(text.encode()), text.encode()))

    return Handler


def queue_of(*items):
    queue = Queue()
    for item in items:
        queue.put(item)
    return queue


@contextmanager
def stand_in(folder):
    # The bundle alone: installing Thebe would bring a thousand packages that it has built in.
    run("npm", "pack", "thebe@0.9.3", cwd=folder, check=True)
    run("tar", "xzf", "thebe-0.9.3.tgz", cwd=folder, check=True)
    binder = StandIn()
    with serve(folder, _handler(binder)) as binder.address:
        yield binder
        binder.reset()
