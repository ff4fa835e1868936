"""No page, and no state of an explorer, shows a number as a program would."""

import json
import re

import pytest
from bs4 import NavigableString

from helpers.support import EXECUTABLE, SITE, built

SIGNED_ZERO = r"(?<![\w)])[-−+]\u2060?\$?0(?:\.0+)?(?![\d.]*[1-9])(?!\.?\d)"
TOO_LONG = r"\d\.\d{9,}"
UNTIDY = re.compile(f"{SIGNED_ZERO}|{TOO_LONG}")


def iter_prose(element):
    """Yield the text nodes of `element` that are outside code and MathML."""
    for child in element.children:
        if type(child) is NavigableString:
            yield child
        elif child.name not in (None, "code", "math") and "highlight" not in child.get("class", ()):
            yield from iter_prose(child)


@pytest.mark.parametrize("text", ["−0.00", "by +0.0.", "−$0", "from 0.061696206518683294"])
def test_untidy_numbers_are_recognised(text):
    assert UNTIDY.search(text)


@pytest.mark.parametrize("page", EXECUTABLE)
def test_numbers_are_tidy(page):
    html = built(page).article
    texts = []
    for explorer in html.find_all(attrs={"data-states": True}):
        spec = json.loads(
            (SITE / "explorers" / explorer["data-states"].split("/")[-1]).read_bytes()
        )
        texts += [*spec["sentences"], *(re.sub("<.*?>", " ", line) for line in spec["lines"])]
    prose = " ".join(iter_prose(html))
    assert html.p.text.split()[0] in prose
    text = "\n".join([prose, *texts])
    assert [text[max(m.start() - 30, 0) : m.end()] for m in UNTIDY.finditer(text)] == []
