"""A record holds only the class of a mark, so the style sheet's colours are tested here."""

import pytest
from playwright.sync_api import expect

from threelenses._palette import PALETTE


@pytest.mark.parametrize(("tone", "color_name"), [("up", "orange"), ("down", "blue")])
def test_bar_has_the_color_of_its_sign(visit, tone, color_name):
    page = visit("chapters/three-lenses.html", color_scheme="light")
    red, green, blue = bytes.fromhex(PALETTE[color_name][0].removeprefix("#"))
    bar = page.locator(f"#house-lenses .tl-{tone}").first
    expect(bar).to_have_css("background-color", f"rgb({red}, {green}, {blue})")
