import json
import re

import nbformat
import pytest
from bs4 import BeautifulSoup

from helpers.notebook_files import get_sources, read_notebook
from helpers.support import EXECUTABLE, SITE, built
from threelenses.book.notebooks.student import for_students
from threelenses.figures import sealed_question


@pytest.mark.parametrize("page", EXECUTABLE)
def test_the_download_is_the_pages_notebook(page):
    html = built(page)
    served = (SITE / "chapters" / page).parent / html.select_one("a[download]")["href"]
    cells = get_sources(json.loads(served.read_bytes()), "code")
    assert cells == get_sources(read_notebook(page), "code")
    shown = [code.text.strip() for code in html.select(".cell_input pre")]
    assert shown == [cell.strip() for cell in cells if cell.strip() in shown]


@pytest.mark.parametrize("page", EXECUTABLE)
def test_students_get_every_exercise_and_no_solution(page):
    student, html = for_students(read_notebook(page)), built(page)
    nbformat.validate(student)
    code, prose = get_sources(student, "code"), "\n".join(get_sources(student, "markdown"))
    assert code.count("# Your work") == prose.count("# Exercise ") == len(html.select(".exercise"))
    assert not {pre.text.strip() for pre in html.select(".solution .cell_input pre")} & set(code)
    assert "# Solution" not in prose
    assert not any(re.search(r"Question\(|beside_source", cell) for cell in code)
    assert not any("questions" in cell["metadata"] for cell in student["cells"])


@pytest.mark.parametrize("page", EXECUTABLE)
def test_students_get_the_pages_own_questions(page):
    seals = re.findall(
        r'sealed_question\("(.+?)"', "".join(get_sources(for_students(read_notebook(page)), "code"))
    )
    asked = [BeautifulSoup(sealed_question(seal).markup, "html.parser").form for seal in seals]
    assert [(form.text, json.loads(form["data-question"])) for form in asked] == [
        (form.text, json.loads(form["data-question"]))
        for form in built(page).select("[data-question]")
    ]


def test_no_two_downloads_have_one_name():
    names = [built(page).select_one("a[download]")["download"] for page in EXECUTABLE]
    assert len(set(names)) == len(names)
    assert {"importance.ipynb", "heart-failure.ipynb"} < set(names)
