"""Every deck, as a lecturer meets it."""

import io

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from helpers.browsing import violations
from helpers.parameters import mark_slow_except
from helpers.support import LESSONS, built

SCREEN = {"width": 1280, "height": 720}
SAMPLE = ["three-lenses", "ale", "pixels", "words"]
SHOWN = ".present[data-kind]"
# Each slide in turn, and each position of each of its controls: whatever is too small or spills.
MISFITS = """() => {
  const misfits = new Set();
  for (const slide of Reveal.getSlides()) {
    const { h, v } = Reveal.getIndices(slide);
    Reveal.slide(h, v);
    const content = slide.querySelector(".content");
    const measure = () => {
      const size = parseFloat(getComputedStyle(content).fontSize);
      const least = slide.dataset.kind.startsWith("panels") ? 20 : 26;
      if (size < least) misfits.add(`${h}: ${size}px`);
      const room = slide.querySelector("footer").getBoundingClientRect().top;
      const foot = content.lastElementChild.getBoundingClientRect().bottom;
      if (foot > room) misfits.add(`${h} spills`);
    };
    measure();
    for (const control of slide.querySelectorAll("input[type=range], select")) {
      for (let at = 0; at <= (control.max ?? control.length - 1); at++) {
        control.value = at;
        control.dispatchEvent(new Event("input", { bubbles: true }));
        measure();
      }
    }
    for (const control of slide.querySelectorAll("[type=radio], [type=checkbox], [data-preset]")) {
      control.click();
      slide.querySelector("[data-question] button")?.click();
      measure();
    }
  }
  return [...misfits];
}"""


@pytest.fixture
def present(navigate):
    def present(lesson, **options):
        page = navigate(f"slides/{lesson}.html", SCREEN, **options)
        page.locator(".reveal.ready").wait_for()
        return page

    return present


def go_to(page, selector):
    for _ in page.locator("[data-kind]").all():
        if page.locator(f"{SHOWN}:is({selector}, :has({selector}))").count():
            return page.locator(SHOWN)
        page.keyboard.press("ArrowRight")
    raise AssertionError(f"No slide has {selector}")


@pytest.mark.parametrize("lesson", mark_slow_except(LESSONS, SAMPLE))
def test_every_slide_fits_with_large_type_however_it_is_set(present, lesson):
    page = present(lesson)
    assert page.locator("fieldset[disabled]").count() == 0
    assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
    assert page.evaluate(MISFITS) == []


def test_an_overfull_slide_would_be_noticed(present):
    page = present("ale")
    page.evaluate("document.querySelector('[data-kind=goals] li').append('word '.repeat(400))")
    assert page.evaluate(MISFITS) == ["2 spills"]


def test_a_page_leads_to_its_deck_and_a_slide_back_to_its_section(navigate, site):
    page = navigate("chapters/importance/shap.html")
    page.get_by_role("link", name="Slides", exact=True).click()
    page.locator(".reveal.ready").wait_for()
    go_to(page, "#shap-same-push").locator("footer a").click()
    section = built("importance/shap").find(id="shap-same-push").find_parent("section")["id"]
    expect(page).to_have_url(f"{site}chapters/importance/shap.html#{section}")


@pytest.mark.parametrize("leave", [["PageDown"], ["Escape", "ArrowRight"]])
def test_an_explorer_takes_the_arrow_keys_and_gives_them_back(present, leave):
    page = present("three-lenses")
    slide = go_to(page, "#house-lenses")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    expect(slide.locator(".tl-sentence")).to_contain_text("Priced 460")
    before = page.evaluate("Reveal.getIndices().h")
    for key in leave:
        page.keyboard.press(key)
    assert page.evaluate("[Reveal.getIndices().h, Reveal.isOverview()]") == [before + 1, False]


def test_the_mathematics_can_be_entered_or_skipped(present):
    page = present("ale")
    slide = go_to(page, "[data-kind=statement]")
    page.keyboard.press("ArrowDown")
    expect(slide.locator("footer")).to_contain_text("2 of")
    page.keyboard.press("ArrowRight")
    expect(slide).not_to_have_attribute("data-kind", "statement")


def test_the_room_can_answer_by_keyboard(present):
    page = present("three-lenses")
    slide = go_to(page, "[data-question]")
    for key in ("Tab", "Space", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(slide.locator(".tl-feedback")).to_contain_text("Right.")


def test_the_speaker_sees_what_the_page_says_next(visit):
    page = visit("slides/ale.html", SCREEN)  # in its own context, which closes the popup
    page.locator(".reveal.ready").wait_for()
    go_to(page, "#fig-ale-rows")
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    notes = opened.value.locator(".speaker-controls-notes")
    expect(notes).to_contain_text("extrapolation", timeout=30_000)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_slides_are_accessible(present, scheme):
    page = present("three-lenses", color_scheme=scheme)
    for kind in ("[data-kind=cover]", "[data-kind=predict]", ".explorer", "[data-question]"):
        go_to(page, kind)
        assert violations(page) == []


@pytest.mark.parametrize("lesson", ["three-lenses", "pixels"])
def test_a_deck_prints_one_slide_to_a_page(present, lesson):
    page = present(lesson)
    titles = page.locator("[data-kind] :is(h1, h2)").all_text_contents()
    sheets = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
    assert len(sheets) == len(titles) > 0
    for sheet, title in zip(sheets, titles, strict=True):
        assert sheet.mediabox.width / sheet.mediabox.height == pytest.approx(16 / 9)
        assert title.split()[0] in sheet.extract_text()
