"""Firefox and WebKit through Selenium, unable to reach anything but the test's own server."""

import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryDirectory

from selenium import webdriver

from threelenses.book.browser import QuietHandler, serve


class Refusal(QuietHandler):
    """A proxy that lets nothing through."""

    def do_GET(self):
        self.send_error(403)

    do_CONNECT = do_POST = do_HEAD = do_GET


@contextmanager
def virtual_screen():
    """WebKit has no headless mode."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1200x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


def firefox(proxy, stack):
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox")
    options.add_argument("-headless")
    options.proxy = proxy
    options.set_preference("network.proxy.failover_direct", False)
    options.set_preference("network.proxy.allow_bypass", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver")))


def webkit(proxy, stack):
    options = webdriver.WebKitGTKOptions()
    options.proxy = proxy
    screen = {"DISPLAY": stack.enter_context(virtual_screen())}
    service = webdriver.WebKitGTKService(shutil.which("WebKitWebDriver"), env=os.environ | screen)
    return webdriver.WebKitGTK(options, service)


ENGINES = {"firefox": firefox, "webkit": webkit}


@contextmanager
def confined(engine):
    with ExitStack() as stack:
        refusing = stack.enter_context(serve(stack.enter_context(TemporaryDirectory()), Refusal))
        place = refusing.removeprefix("http://").rstrip("/")
        proxy = webdriver.Proxy({"httpProxy": place, "sslProxy": place, "noProxy": ["127.0.0.1"]})
        yield stack.enter_context(ENGINES[engine](proxy, stack))
