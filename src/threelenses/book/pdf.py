"""Print the built site as one PDF: `python -m threelenses.book.pdf SITE FILE`."""

import io
import sys
from pathlib import Path

from playwright.sync_api import Page
from pypdf import PdfReader

from .browser import chromium, serve

SCRIPT = "import('../_static/js/whole-book.js')"
MOST_PRINTINGS = 4


def page_numbers(pdf: bytes) -> dict[str, int]:
    """The page on which each linked id was printed."""
    reader = PdfReader(io.BytesIO(pdf))
    places = reader.named_destinations.items()
    return {
        name.lstrip("/"): (reader.get_destination_page_number(place) or 0) + 1
        for name, place in places
    }


def numbered(page: Page) -> bytes:
    """Chromium cannot say where things will fall, so print until they stay put."""
    # The first printing is always discarded, so it omits the tags, which are slow to write.
    listed = page_numbers(page.pdf(format="A4"))
    for _ in range(MOST_PRINTINGS):
        page.evaluate(f"numbers => {SCRIPT}.then(({{ number }}) => number(numbers))", listed)
        printed = page.pdf(format="A4", outline=True, tagged=True)
        if (found := page_numbers(printed)) == listed:
            return printed
        listed = found
    raise SystemExit("The page numbers did not settle, so the contents would be wrong.")


def print_book(site: Path, pdf: Path) -> None:
    with serve(site) as address, chromium() as browser:
        page = browser.new_page()
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.goto(f"{address}chapters/index.html")
        page.evaluate(f"{SCRIPT}.then(({{ gather }}) => gather())")
        pdf.write_bytes(numbered(page))
    print(f"wrote {pdf}")


if __name__ == "__main__":
    print_book(*map(Path, sys.argv[1:3]))
