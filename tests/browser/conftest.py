from urllib.parse import urlsplit

import pytest

from helpers.browsing import DESK, Reader
from helpers.support import SITE
from threelenses.book.browser import serve


@pytest.fixture(scope="session")
def site():
    """The built book's address, under a sub-path as on GitHub Pages."""
    with serve(SITE.parent) as address:
        yield f"{address}{SITE.name}/"


@pytest.fixture
def visit(browser, site):
    """Open pages as a reader. The test fails on a console error or a request to another host."""
    reader = Reader(browser, site)
    yield reader.visit
    assert reader.close() == []


@pytest.fixture(scope="session")
def shared_tab(browser, site):
    """A reader and its only page, kept open for the session."""
    reader = Reader(browser, site)
    yield reader, reader.visit("about:blank")
    assert reader.close() == []


@pytest.fixture
def navigate(shared_tab, site):
    """Like `visit`, but reuse one tab, which saves starting a context and a renderer process.

    For tests that need one page at a time, and change neither context options nor storage.
    """
    reader, page = shared_tab

    def open_page(path, viewport=DESK, color_scheme="light"):
        if urlsplit(page.url).path == urlsplit(site + path).path:
            page.goto("about:blank")  # or the browser would keep the document or its history state
        page.set_viewport_size(viewport)
        page.emulate_media(media="null", color_scheme=color_scheme)
        page.goto(site + path)
        return page

    yield open_page
    page.mouse.move(0, 0)  # also delivers pending console messages
    faults, reader.faults = reader.faults, []
    assert faults == []
