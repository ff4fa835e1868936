import posixpath
import re

import pytest

from helpers.support import built

ENTRIES = {term.text.rstrip("#"): term.find_next("dd") for term in built("glossary").select("dt")}


def test_the_fields_abbreviations_are_headwords():
    assert {"ICE", "ALE", "PDP", "LOCO", "base value"} <= set(ENTRIES)


def test_each_letter_leads_to_its_first_entry():
    page, first = built("glossary"), {}
    for entry in page.select("dt"):
        first.setdefault(entry.text[0].upper(), f"#{entry['id']}")
    assert {link.text: link["href"] for link in page.select("h1 ~ p a[href^='#term']")} == first


@pytest.mark.parametrize("term", ENTRIES)
def test_an_entry_leads_to_a_section_that_uses_the_term(term):
    links = ENTRIES[term].select("a:has(.std-ref)")
    assert links
    for link in links:
        page, anchor = link["href"].split(".html#")
        section = built(posixpath.normpath(page)).find(id=anchor)
        assert not section.h1
        words = section.text.lower()
        assert all(word[:5] in words for word in re.findall(r"\w+", term.lower()))
