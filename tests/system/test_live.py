"""'Run on this page', against a stand-in for Binder and a real Jupyter server."""

import os
import shutil
import signal
import time
from contextlib import suppress
from urllib.error import HTTPError
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from helpers.browsing import DESK, PHONE, Reader, choose, wake
from helpers.jupyter_serving import jupyter_server
from helpers.stand_in_binder import BREAK, FINISH, HEARTBEAT, stand_in
from helpers.support import BIN, ROOT
from helpers.tiny_book import FRONT, TinyBook
from threelenses.book.browser import QuietHandler, serve

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("live")]
PATIENT = {"timeout": 120_000}
SUMS, SHOP = "chapters/sums.html", "chapters/shop.html"
BOOK_FIGURE = "#fig-price img[src$=svg]"
FILLER = "A line to scroll past.\n\n" * 60
PAGES = {
    "index": "# A tiny book\n",
    "sums": FRONT + "# Sums\n\n```{code-cell}\nprint(2 + 2)\n```\n",
    "shop": FRONT
    + """# Shop

```{code-cell}
from threelenses import figures as draw

price = 3
print("Price", price)
```

```{code-cell}
---
mystnb:
  figure: {name: fig-price, caption: The price.}
  image: {alt: One bar.}
---
import pandas as pd

draw.bars(pd.Series({"Pear": price}), xlabel="Pence")
```

(far)=
## Far down

"""
    + FILLER
    + """```{code-cell}
def bill(count, bag):
    total = price * count + bag
    return [draw.Bars({"Bill": total}, axis="Pence")], f"It costs {total}."


count, bag = draw.Slider("Pears", [1, 2, 3]), draw.Switch("A bag")
draw.Explorer("bill", "What does it cost?", bill, count=count, bag=bag)
```
""",
}
STAGES = {
    "waiting": "Waiting for Binder to start a build.",
    "fetching": "Binder is fetching the book.",
    "building": "Binder is building",
    "pushing": "Binder is saving",
    "built": "Binder has the environment.",
    "launching": "Binder is starting a server.",
}
BUILDING = {"phase": "building", "message": "Step 1/50\n"}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with stand_in(tmp_path_factory.mktemp("binder")) as binder:
        yield binder


@pytest.fixture
def binder(service):
    service.reset()
    return service


@pytest.fixture(scope="module")
def site(service, tmp_path_factory):
    book = TinyBook.create(tmp_path_factory.mktemp("book"), PAGES)
    book.edit("_config.yml", 'repository: ""', "repository: https://github.com/owner/fork")
    book.build(check=True, THREELENSES_ACCEPT=1)
    service.adopt(book.site)
    with serve(book.site) as address:
        yield address


@pytest.fixture(scope="module")
def new_server(site, tmp_path_factory):
    def create(package=ROOT / "src"):
        state = tmp_path_factory.mktemp("jupyter")
        return jupyter_server(BIN, state, state, site, PYTHONPATH=str(package))

    return create


@pytest.fixture(scope="module")
def server(new_server):
    with new_server() as server:
        yield server


@pytest.fixture
def reader(browser, site, binder):
    reader = Reader(browser, site, binder.address)
    yield reader
    assert [fault for fault in reader.close() if fault.startswith("asked for")] == []


@pytest.fixture
def offer(reader, binder):
    """Have Binder hand out a server at once."""

    def offer(server):
        reader.allowed += (server.url,)
        binder.answer_with(server.ready)
        return server

    return offer


@pytest.fixture
def jupyter(server, offer):
    while kernels := server.kernels():
        # The last test's page may be shutting the same one down.
        with suppress(HTTPError):
            server.ask(f"kernels/{kernels[0]}", "DELETE")
    return offer(server)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def says(page, words):
    expect(page.locator(".live-status")).to_contain_text(words, **PATIENT)


def start(page, until):
    press(page, "Run on this page")
    says(page, until)
    return page


def eventually(page, holds):
    """Wait inside Playwright, which lets the page's requests through only while it is called."""
    deadline = time.monotonic() + PATIENT["timeout"] / 1000
    while not holds():
        assert time.monotonic() < deadline
        page.wait_for_timeout(100)


def write(page, code):
    page.locator(".CodeMirror").first.evaluate("(e, code) => e.CodeMirror.setValue(code)", code)


def edit(page, old, new):
    code = page.locator(".CodeMirror").first.evaluate("e => e.CodeMirror.getValue()")
    assert old in code
    write(page, code.replace(old, new))


def shows_the_book(page):
    expect(page.locator(BOOK_FIGURE)).to_be_visible()
    expect(page.locator("#bill > [data-explorer]")).to_be_visible()
    expect(page.locator(".live-output:visible, .thebe-button:visible")).to_have_count(0)


def test_nothing_is_fetched_before_the_click(reader):
    page = reader.visit(SHOP)
    page.wait_for_load_state("networkidle")
    fetched = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert fetched and not [name for name in fetched if "/live" in name or "/package/" in name]


def test_each_phase_is_shown_and_can_fail_or_be_cancelled(reader, binder):
    page = reader.visit(SHOP)
    press(page, "Run on this page")
    eventually(page, lambda: binder.launches)
    for phase, words in STAGES.items():
        binder.send(HEARTBEAT, {"phase": phase, "message": f"Now {phase}\n"})
        says(page, words)
        expect(page.locator(".live-latest")).to_have_text(f"Binder: Now {phase}")
    press(page, "Cancel")

    for phase, words in STAGES.items():
        binder.answer_with({"phase": phase, "message": "Going well\n"})
        press(page, "Try again")
        says(page, words)
        binder.send({"phase": "failed", "message": f"No luck {phase}\n"})
        says(page, "Binder could not start a server.")
        expect(page.get_by_text(f"Binder: No luck {phase}")).to_be_visible()
    assert binder.launches == ["/build/gh/owner/fork/HEAD"] * (1 + len(STAGES))
    expect(page.locator(".CodeMirror")).to_have_count(0)
    shows_the_book(page)


def test_a_full_binders_reason_is_shown_as_text_however_it_is_cut(reader, binder):
    binder.answer_with(BUILDING, 'data: {"phase": "failed", "message": "Too many <b>')
    page = start(reader.visit(SHOP), STAGES["building"])
    binder.send('users</b>"}\n\n')
    says(page, "could not start a server")
    expect(page.locator(".live-latest")).to_have_text("Binder: Too many <b>users</b>")
    press(page, "Dismiss")
    expect(page.locator(".live-bar")).to_be_hidden()
    expect(page.locator(".go-live")).to_be_focused()


@pytest.mark.parametrize(
    ("status", "events", "words"),
    [
        (503, [], "Binder answered with error 503."),
        (200, [BUILDING, BREAK], "Binder dropped the connection."),
        (200, [BUILDING, FINISH], "Binder dropped the connection."),
        (200, [BUILDING, {"phase": "failed"}], "Binder could not start a server."),
        (200, ["data: {oops\n\n", {"phase": "failure"}], "Binder could not start a server."),
        (200, [{"phase": "ready"}], "Binder named no server."),
    ],
)
def test_a_broken_launch_is_named(reader, binder, status, events, words):
    binder.status = status
    binder.answer_with(*events)
    start(reader.visit(SHOP), words)


def test_a_server_that_is_not_jupyter_is_not_called_live(reader, binder):
    binder.answer_with({"phase": "ready", "url": binder.address, "token": ""})
    start(reader.visit(SHOP), "did not start Python")


def test_cancelling_hangs_up_on_binder(reader, binder):
    binder.answer_with(BUILDING)
    page = start(reader.visit(SHOP), STAGES["building"])
    assert not binder.hung_up.is_set()
    page.keyboard.press("Enter")
    says(page, "Stopped.")
    eventually(page, binder.hung_up.is_set)


def test_heartbeats_put_off_the_timeout_but_not_for_ever(reader, binder):
    binder.answer_with(BUILDING)
    page = reader.visit(SHOP)
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.evaluate(
        """() => {
            const read = ReadableStreamDefaultReader.prototype.read;
            window.reads = 0;
            ReadableStreamDefaultReader.prototype.read = function () {
                window.reads += 1;
                return read.call(this);
            };
        }"""
    )
    start(page, STAGES["building"])

    def beat():
        reads = page.evaluate("reads")
        binder.send(HEARTBEAT)
        eventually(page, lambda: page.evaluate("reads") > reads)

    for _ in range(14):
        page.clock.fast_forward("01:00")
        beat()
    expect(page.locator(".live-clock")).to_have_text("14:00")
    says(page, STAGES["building"])
    page.clock.fast_forward("01:10")
    binder.send(HEARTBEAT)
    says(page, "Binder has made no progress for 15 minutes.")

    press(page, "Try again")
    says(page, STAGES["building"])
    page.clock.fast_forward("01:31")
    says(page, "Binder has sent nothing for 90 seconds.")


def test_a_bad_download_of_the_editor_ends_and_can_be_tried_again(reader, binder):
    binder.thebe = "hanging"
    page = reader.visit(SHOP)
    page.clock.install()
    with page.expect_response("**/index.js"):
        start(page, "Downloading the editor.")
    press(page, "Cancel")
    eventually(page, binder.hung_up.is_set)

    with page.expect_response("**/index.js"):
        press(page, "Try again")
    status = page.locator(".live-status")
    eventually(page, lambda: page.clock.fast_forward("01:31") or "nothing" in status.inner_text())

    binder.thebe = "altered"
    press(page, "Try again")
    says(page, "The editor did not load.")
    assert page.evaluate("window.altered") is None and binder.launches == []

    binder.thebe = "whole"
    binder.answer_with(BUILDING)
    press(page, "Try again")
    says(page, STAGES["building"])


def test_a_live_page_keeps_alt_text_and_explorers_state_and_links(reader, jupyter):
    page = reader.visit(SHOP)
    choose(wake(page, "bill"), "count", 1)
    start(page, "Live.")
    figure, explorer = page.locator("#fig-price img:visible"), page.locator("#bill .live-output")
    expect(page.locator(BOOK_FIGURE)).to_be_hidden()
    expect(figure).to_have_attribute("alt", "One bar.")
    expect(page.locator("#bill .tl-sentence:visible")).to_have_text("It costs 6.")

    choose(explorer, "bag", 1)
    edit(page, "price = 3", "price = 5")
    press(page, "run all")
    expect(explorer).to_contain_text("It costs 11.", **PATIENT)
    assert "after your edits" in figure.get_attribute("alt")
    alone = page.get_by_role("link", name="Open alone").evaluate("link => link.href")
    expect(reader.visit(alone).locator(".tl-sentence")).to_have_text("It costs 7.")

    press(page, "Stop")
    shows_the_book(page)
    expect(page.locator("#bill .tl-sentence:visible")).to_have_text("It costs 7.")
    eventually(page, lambda: jupyter.kernels() == [])
    assert reader.faults == []


@pytest.mark.parametrize("viewport", [DESK, PHONE], ids=["desk", "phone"])
def test_the_bar_never_covers_the_heading_that_a_link_jumps_to(reader, binder, viewport):
    binder.answer_with(BUILDING, {"phase": "failed", "message": "Too many users. " * 30})
    page = start(reader.visit(SHOP, viewport), "could not start")
    page.locator(".live-latest").click()
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    page.evaluate("location.hash = 'far'")
    bar, heading = page.locator(".live-bar").bounding_box(), page.locator("h2").bounding_box()
    assert 0 < bar["y"] + bar["height"] <= heading["y"] < viewport["height"] * 0.8
    assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]


def test_a_kernel_that_dies_or_restarts_is_reported_and_edits_are_kept(reader, binder, jupyter):
    page = start(reader.visit(SHOP), "Live.")
    jupyter.ask(f"kernels/{jupyter.kernels()[0]}/restart", "POST")
    says(page, "The kernel stopped")
    shows_the_book(page)

    edit(page, "price = 3", "price = 5; import os; os._exit(1)")
    press(page, "Restart")
    says(page, "The kernel stopped")
    shows_the_book(page)

    edit(page, "os._exit(1)", "1 / 0")
    press(page, "Restart")
    says(page, "a cell failed")
    expect(page.locator(BOOK_FIGURE)).to_be_visible()
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    press(page, "Show the error")
    expect(page.locator(".live-output").first).to_be_in_viewport()

    # Any other widget would have Thebe fetch require.js, which the `reader` fixture would see.
    edit(page, "1 / 0", "import ipywidgets; display(ipywidgets.IntSlider())")
    press(page, "run all")
    says(page, "Live.")
    expect(page.locator(".live-output").first).to_contain_text("IntSlider(value=0)")
    expect(page.locator("#bill .tl-sentence:visible")).to_have_text("It costs 5.")
    assert len(jupyter.kernels()) == len(binder.launches) == 1


def test_runs_queue_and_a_kernel_is_shut_down_while_it_is_busy_or_starting(reader, jupyter):
    page = start(reader.visit(SUMS), "Live.")
    write(page, "runs = globals().get('runs', 0) + 1\nprint('Run', runs)")
    page.locator(".thebe-run-button").evaluate("button => { button.click(); button.click(); }")
    expect(page.locator(".live-output")).to_have_text("Run 2", **PATIENT)
    assert reader.faults == []

    write(page, "print('Going', flush=True)\nwhile True: __import__('time').sleep(1)")
    press(page, "run")
    expect(page.locator(".live-output")).to_contain_text("Going", **PATIENT)
    press(page, "Stop")
    eventually(page, lambda: jupyter.kernels() == [])

    held = []
    page.route(
        "**/api/sessions",
        lambda route: held.append(route) if route.request.method == "POST" else route.fallback(),
    )
    press(page, "Restart")
    eventually(page, lambda: held)
    press(page, "Cancel")
    with page.expect_response(lambda response: response.status == 201, **PATIENT):
        held[0].fallback()
    eventually(page, lambda: jupyter.kernels() == [])
    says(page, "Stopped.")


def test_tabs_share_one_server_and_one_kernel(reader, site, binder, jupyter):
    def session(path):
        wanted = {"path": path, "type": "notebook", "kernel": {"name": "python3"}}
        return jupyter.ask("sessions", "POST", wanted)["kernel"]["id"]

    left_by_a_crash, readers_own = session("three-lenses-page-1"), session("mine.ipynb")
    first = start(reader.visit(SHOP), "Live.")
    (old,) = set(jupyter.kernels()) - {readers_own}
    assert old != left_by_a_crash

    second = first.context.new_page()
    second.goto(site + SUMS)
    start(second, "Live.")
    says(first, "another tab")
    shows_the_book(first)
    eventually(second, lambda: old not in jupyter.kernels())
    assert readers_own in jupyter.kernels() and len(jupyter.kernels()) == 2
    assert len(binder.launches) == 1


@pytest.fixture
def everyday_browser(browser, site, binder, jupyter):
    """Chromium with its back/forward cache, and with no routing by Playwright, which answers CORS
    preflights itself and drops a closing page's requests. A proxy refuses all other hosts."""

    class Refuser(QuietHandler):
        def send_head(self):
            self.send_error(403)

    ours = ";".join(urlsplit(address).netloc for address in (site, binder.address, jupyter.url))
    with (
        serve(ROOT, Refuser) as proxy,
        browser.browser_type.launch(
            executable_path=shutil.which("chromium"),
            channel="chromium",  # The old headless shell has no back/forward cache.
            ignore_default_args=["--disable-back-forward-cache"],
            args=[f"--proxy-server={proxy.rstrip('/')}", f"--proxy-bypass-list=<-loopback>;{ours}"],
        ) as chromium,
    ):
        yield chromium.new_context()


def test_leaving_stops_the_kernel_and_going_back_says_so(everyday_browser, site, binder, jupyter):
    page = everyday_browser.new_page()
    page.goto(site + SHOP)
    start(page, "Live.")
    assert len(jupyter.kernels()) == 1
    edit(page, "price = 3", "price = 5")
    page.get_by_role("link", name="Previous").click()
    page.wait_for_url(site + SUMS)
    eventually(page, lambda: jupyter.kernels() == [])

    # Playwright loses track of a page that comes out of the cache, but the protocol does not.
    tools = everyday_browser.new_cdp_session(page)

    def evaluate(script):
        return tools.send("Runtime.evaluate", {"expression": script})["result"].get("value") or ""

    status = "document.querySelector('.live-status')?.textContent"
    page.evaluate("setTimeout(() => history.back())")
    eventually(page, lambda: "Stopped when you left the page." in evaluate(status))
    evaluate("document.querySelector('.live-action').click()")
    eventually(page, lambda: "Live." in evaluate(status))
    assert "Price 5" in evaluate("document.querySelector('.live-output').textContent")
    assert len(jupyter.kernels()) == len(binder.launches) == 1

    other = everyday_browser.new_page()
    page.close()
    eventually(other, lambda: jupyter.kernels() == [])


def test_a_server_that_freezes_or_goes_is_reported_and_replaced(
    reader, binder, server, offer, new_server
):
    with new_server() as doomed:
        offer(doomed)
        page = reader.visit(SHOP)
        page.clock.install()
        start(page, "Live.")
        status = page.locator(".live-status")
        os.kill(doomed.process.pid, signal.SIGSTOP)
        try:
            eventually(page, lambda: page.clock.run_for("10") or "was lost" in status.inner_text())
        finally:
            os.kill(doomed.process.pid, signal.SIGCONT)
        shows_the_book(page)
        edit(page, "price = 3", "price = 5")
        press(page, "Restart")
        says(page, "Live.")
    says(page, "your edits are kept")
    shows_the_book(page)

    offer(server)
    press(page, "Restart")
    says(page, "Live.")
    expect(page.locator(".live-output").first).to_have_text("Price 5")
    assert len(binder.launches) == 2


def test_a_kernel_without_the_books_package_is_not_called_live(reader, offer, new_server, tmp_path):
    (tmp_path / "threelenses.py").write_text("raise ImportError('not here')")
    with new_server(tmp_path) as server:
        offer(server)
        page = start(reader.visit(SHOP), "could not load the book’s package (ImportError: not")
        expect(page.locator(".CodeMirror")).to_have_count(0)
        eventually(page, lambda: server.kernels() == [])
