"""An explorer's state in links, in the history, on the front page and in someone else's site."""

import re

import pytest
from playwright.sync_api import expect

from helpers.browsing import DESK, PHONE, Reader, choose, wake
from threelenses.book.browser import serve


def locked_out(visit, **options):
    page = visit("chapters/three-lenses.html", **options)
    explorer = wake(page, "house-repairs")
    choose(explorer, "method", 2)
    choose(explorer, "lock_size", 1)
    page.locator("#house-repairs").get_by_text("Share or embed").click()
    return page


def assert_locked_out(page):
    explorer = wake(page, "house-repairs")
    expect(explorer.locator(".tl-sentence")).to_contain_text("No valid edit exists")
    expect(explorer.locator("[name=lock_size]")).to_be_checked()


def test_a_copied_link_and_the_link_to_it_alone_carry_the_state(visit):
    page = locked_out(visit, permissions=["clipboard-read", "clipboard-write"])
    page.locator("#house-repairs").get_by_role("button", name="Copy link").click()
    assert_locked_out(visit(page.evaluate("navigator.clipboard.readText()")))
    page.locator("#house-repairs").get_by_role("link", name="Open alone").click()
    page.wait_for_url("**/explorers/**")
    assert_locked_out(page)


def test_the_state_survives_a_reload_a_jump_and_back(visit):
    page = locked_out(visit)
    page.reload()
    assert_locked_out(page)
    page.locator(".outline").get_by_text("Exercises").click()
    page.locator("[rel=next]").click()
    page.go_back()
    assert_locked_out(page)


def test_a_link_does_not_outlive_a_move_or_leak_into_another(visit, site):
    link = "chapters/three-lenses.html?explorer=house-lenses&size=30#house-lenses"
    page = visit(link, permissions=["clipboard-read", "clipboard-write"])
    choose(wake(page, "house-lenses"), "size", 0)
    assert "size=18" in page.url
    page.reload()
    expect(wake(page, "house-lenses").locator(".tl-sentence")).to_contain_text("Priced 340")
    page.locator("#house-repair > h2 .headerlink").click()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == f"{site}chapters/three-lenses.html#house-repair"


def test_the_snippet_works_in_a_sandbox_on_another_site(visit, browser, site, tmp_path):
    snippet = locked_out(visit).locator("#house-repairs textarea").last.input_value()
    sandboxed = snippet.replace("<iframe", '<iframe sandbox="allow-scripts"')
    (tmp_path / "course.html").write_text(f"<!DOCTYPE html>{sandboxed}", "utf-8")
    with serve(tmp_path) as course:
        reader = Reader(browser, course, site)
        page = reader.visit("course.html")
        frame = page.frame_locator("iframe")
        assert_locked_out(frame)
        assert frame.locator("html").evaluate("root => root.scrollHeight <= innerHeight")
        choose(frame, "lock_size", 0)
        expect(frame.locator(".tl-sentence")).to_contain_text("the model approves it")
        frame.get_by_text("Share or embed").click()
        frame.get_by_role("button", name="Copy link").click()
        expect(frame.locator(".toast textarea")).to_have_value(re.compile("lock_size=No"))
        # With no origin, the frame is refused the fonts, and uses the system's.
        allowed = "woff2|ERR_FAILED|Clipboard|favicon|404"
        assert [fault for fault in reader.close() if not re.search(allowed, fault)] == []


@pytest.mark.parametrize("viewport", [DESK, PHONE])
def test_the_front_page_has_a_control_on_its_first_screen(navigate, viewport):
    page = navigate("chapters/index.html", viewport)
    slider = page.locator("[name=size]")
    expect(slider).to_be_enabled()
    expect(slider).to_be_in_viewport(ratio=1)
    slider.press("ArrowRight")
    expect(page.locator(".tl-sentence")).to_contain_text("Priced 460")


def test_an_option_that_no_longer_exists_falls_back_to_the_opening_one(navigate):
    page = navigate("explorers/house-lenses.html?explorer=house-lenses&size=99&age=0")
    expect(wake(page, "house-lenses").locator(".tl-sentence")).to_contain_text("Priced 455")
