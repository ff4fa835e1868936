import json

import pytest
from playwright.sync_api import expect

from helpers.browsing import Reader
from helpers.parameters import mark_slow_except
from helpers.support import EXECUTABLE, SITE
from threelenses import figures as draw

WITH_QUESTIONS = [
    page
    for page in EXECUTABLE
    if b" data-question=" in (SITE / "chapters" / f"{page}.html").read_bytes()
]
SAMPLE = ["three-lenses", "importance/shap"]


def answer(form, entry):
    form.locator("input").fill(entry)
    form.locator("input").press("Enter")
    return form.locator(".tl-feedback")


@pytest.mark.parametrize("chapter", mark_slow_except(WITH_QUESTIONS, SAMPLE))
def test_every_answer_and_known_mistake_gets_its_own_feedback(navigate, chapter):
    page = navigate(f"chapters/{chapter}.html")
    forms = page.locator("[data-question]").all()
    assert forms
    for form in forms:
        scheme = json.loads(form.get_attribute("data-question"))
        feedback = form.locator(".tl-feedback")
        expect(form.locator("button")).to_be_enabled()
        if "options" in scheme:
            for at, text in enumerate(scheme["feedback"]):
                form.locator("input").nth(at).press("Space")
                form.locator("button").press("Enter")
                lead = "Right." if at == scheme["answer"] else "Not yet."
                expect(feedback).to_have_text(f"{lead} {text}")
        else:
            told = f"Right. The answer is {scheme['stated']}. {scheme['why']}"
            for entry in (str(scheme["answer"]), scheme["stated"]):
                expect(answer(form, entry)).to_have_text(told)
            for value, text in scheme["mistakes"]:
                expect(answer(form, str(value))).to_have_text(f"Not yet. {text}")


# (answer, places, unit): entries by the verdict that they earn
ENTRIES = {
    (6000, None, "dollars"): {
        "right": [
            *("6,000", "$6000", " 6000.0 ", "+$6,000.00", "6 000", "6\u202f000", "6e3", "6k"),
            *("6000$", "6 thousand dollars", "6000 USD", "6.000,00", "= 6000", "６０００"),
        ],
        "wrong": ["600", "-6000", "6", "60,000", "6001", "5999.6", "60,00"],
        "unread": ["6.000", "six thousand", "", "6000 or 600", "0x1770", "$", "6000 days", "1/0"],
    },
    (-10000, None, "dollars"): {
        "right": ["−10,000", "–10000", "-$10,000", "$-10000", "- 10000", "−\u2060$10,000"],
        "wrong": ["10000"],
        "unread": ["--10000", "-$-10000"],
    },
    (-45, None, "thousand dollars"): {
        "right": ["-45", "-45k", "−45 thousand", "-$45,000", "-$45K"],
        "wrong": ["45k", "-4500"],
        "unread": ["-45000"],
    },
    (0.4, None, ""): {
        "right": ["0.4", ".40", "0,4", "40%", "40 per cent", "2/5", "0.4."],
        "wrong": ["0", "40", "0.41", "4%"],
    },
    (0.125, None, ""): {"right": ["1/8", "1 / 8", "⅛", "0,125"], "wrong": ["0.13", "0.12"]},
    (5.5, None, ""): {"right": ["5 1/2", "5½"], "wrong": ["51/2"], "unread": ["5²"]},
    (15, None, "dollars"): {"right": ["15$", "15 dollars"], "wrong": ["14.5", "15.4"]},
    (3, None, "days"): {"right": ["3 days", "3 Day"], "unread": ["3 weeks", "300%"]},
    (11, None, "units"): {"right": ["11 units"]},
    (20, None, "%"): {"right": ["20", "20%", "20 percent"], "unread": ["0.2"]},
    (1.01 / 3, 2, ""): {"right": ["0.34", "0.337", "0.3366667"], "wrong": ["0.33", "0.3", "0.345"]},
    (82 / 3, 1, ""): {"right": ["27.3", "82/3"], "wrong": ["27.4", "27", "27.35"]},
    (3920, -2, ""): {"right": ["3900", "3920", "3.9k"], "wrong": ["4000", "3950"]},
    (1.234, None, ""): {"right": ["1.234"], "unread": ["1,234"]},
}


# One round trip for all entries. The other tests type and press Enter.
SUBMIT_ENTRIES = """(form, entries) => Object.fromEntries(entries.map(entry => {
    const input = form.querySelector("input"), feedback = form.querySelector(".tl-feedback");
    delete feedback.dataset.verdict;
    input.value = entry;
    input.dispatchEvent(new Event("input", { bubbles: true }));
    form.requestSubmit();
    return [entry, feedback.dataset.verdict];
}))"""


@pytest.fixture(scope="module")
def host_page(browser, site):
    """A page, loaded once, whose article each test replaces with a question."""
    reader = Reader(browser, site)
    yield reader.visit("chapters/notation.html")
    assert reader.close() == []


def shown_alone(page, question):
    page.evaluate(
        """async markup => {
            document.querySelector("article").innerHTML = markup;
            const { mount } = await import(new URL("../_static/js/question.js", location.href));
            mount(document.querySelector("[data-question]"));
        }""",
        question.markup,
    )
    return page.locator("[data-question]")


@pytest.mark.parametrize("asked", ENTRIES, ids=str)
def test_numbers_are_read_as_people_type_them(host_page, asked):
    value, places, unit = asked
    question = draw.NumberQuestion("?", answer=value, places=places, unit=unit, why="", hint="")
    form = shown_alone(host_page, question)
    expected = {entry: verdict for verdict, entries in ENTRIES[asked].items() for entry in entries}
    assert form.evaluate(SUBMIT_ENTRIES, list(expected)) == expected


def test_a_question_states_its_precision_its_unit_and_then_its_answer(host_page):
    words = {"why": "So.", "hint": "No.", "mistakes": {32 / 3: "Whole ones."}}
    form = shown_alone(
        host_page, draw.NumberQuestion("?", answer=3.367, places=2, unit="days", **words)
    )
    expect(form).to_contain_text("Give it to 2 decimal places.days")
    expect(answer(form, "3.367")).to_have_text("Right. The answer is 3.37 days. So.")
    expect(answer(form, "3.4")).to_contain_text("more decimal places")
    expect(answer(form, "10.7")).to_contain_text("Whole ones.")


def test_feedback_comes_into_view_at_the_foot_of_a_short_window(navigate):
    page = navigate("chapters/three-lenses.html", {"width": 683, "height": 380})
    form = page.locator("[data-question]").first
    form.locator("input").fill("1")
    form.locator("button").evaluate("button => button.scrollIntoView({block: 'end'})")
    page.keyboard.press("Enter")
    expect(form.locator(".tl-feedback")).to_be_in_viewport(ratio=1)
