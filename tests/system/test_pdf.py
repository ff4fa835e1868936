import re

import pytest
from pypdf import PdfReader

from helpers.support import BIN, PAGES, SITE, built, run

pytestmark = pytest.mark.slow


def test_the_pdf_holds_every_page_with_its_solutions(tmp_path):
    run(BIN / "python", "-m", "threelenses.book.pdf", SITE, tmp_path / "book.pdf", check=True)
    pdf = PdfReader(tmp_path / "book.pdf")
    chapters = [
        "".join(entry.title.split()) for entry in pdf.outline if not isinstance(entry, list)
    ]
    titles = ["".join(built(page).h1.text.rstrip("#").split()) for page in PAGES]
    assert sorted(chapters) == sorted([*titles, "Contents"])
    assert any("Ten units fall short" in page.extract_text() for page in pdf.pages[:25])
    starts = [
        pdf.get_destination_page_number(entry)
        for entry in pdf.outline
        if not isinstance(entry, list)
    ]
    sheets = (page.extract_text() for page in pdf.pages[starts[1] : starts[2]])
    listing = "\n".join(sheet.partition("\n")[2] for sheet in sheets)  # less each sheet's number
    assert re.findall(r"\b\d+$", listing, re.M) == [str(start + 1) for start in starts[2:]]
