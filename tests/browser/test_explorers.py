"""Operate every control of every explorer, and compare what shows with Python's values."""

import base64
import io
import json
import random
import re
from itertools import groupby

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from helpers.browsing import PHONE, choose, wake
from helpers.parameters import mark_slow_except
from helpers.support import EXECUTABLE, ROOT
from threelenses.figures.explorer.pictures import SHADES

EXPLORERS = {
    key.removeprefix("explorer: "): (page, states)
    for page in EXECUTABLE
    for key, states in json.loads((ROOT / "results" / f"{page}.json").read_bytes()).items()
    if key.startswith("explorer: ")
}
# Checked by default. Together they show every kind of panel and control.
SAMPLE = [
    "house-lenses",
    "house-repairs",
    "edit-to-dollars",
    "heart-curves",
    "recourse-advice",
    "pixels-maps",
    "attention-adversary",
]
READ = """root => ({
    sentence: root.querySelector(".tl-sentence").textContent,
    spills: [...root.querySelectorAll(".tl-value, .tl-label, .tl-above, .tl-name, .tl-tag")]
        .filter(e => e.getBoundingClientRect().right > root.getBoundingClientRect().right
            || e.getBoundingClientRect().left < root.getBoundingClientRect().left)
        .map(e => e.textContent),
    panels: [...root.querySelectorAll(".tl-panel")].map(panel => ({
        title: panel.dataset.title,
        text: panel.textContent,
        rows: [...panel.querySelectorAll(".tl-row:has(.tl-name)")].map(row => [
            row.querySelector(".tl-name").textContent,
            row.querySelector(".tl-value").textContent,
            row.querySelector(".tl-up, .tl-down")?.getBoundingClientRect().width ?? null,
        ]),
        paths: [...panel.querySelectorAll("path:not(.tl-rule)")].map(p => p.getAttribute("d")),
        cells: [...panel.querySelectorAll("tbody tr")].map(
            row => [...row.querySelectorAll("td")].map(cell => cell.textContent)),
        words: [...panel.querySelectorAll(".tl-word")].map(
            word => [...word.children].map(part => part.textContent)),
        tiles: [...panel.querySelectorAll(".tl-tile")].map(
            tile => [tile.textContent.trim(), tile.querySelector("img").src]),
        verdicts: [...panel.querySelectorAll(".tl-verdict li")].map(li => li.matches(".tl-pass")),
    })),
})"""
# Does what Playwright's `fill` and `select_option` do, and reads the result in the same round trip.
# JSON text crosses to Python much faster than nested objects do.
SET_AND_READ = f"""(root, moves) => JSON.stringify(moves.map(([name, position]) => {{
    const field = root.querySelector(`[name="${{name}}"]`);
    if (!field.checkVisibility({{ visibilityProperty: true }}) || field.matches(":disabled")) {{
        throw new Error(`The control ${{name}} is hidden or disabled.`);
    }}
    if (field.type === "range") field.value = position;
    else field.selectedIndex = position;
    field.dispatchEvent(new Event("input", {{ bubbles: true }}));
    field.dispatchEvent(new Event("change", {{ bubbles: true }}));
    return ({READ})(root);
}}))"""


def assert_rounds_to(text, value):
    digits = re.sub(r"[^\d.−]", "", text).replace("−", "-")
    scale = 100 if text.endswith("%") else 1
    half_step = 0.5 * 10 ** -len(digits.partition(".")[2])
    assert abs(float(digits) - value * scale) <= half_step * 1.001


def assert_bars_match(rows, values):
    assert [name for name, _, _ in rows] == list(values)
    for name, text, _ in rows:
        assert_rounds_to(text, values[name])
    sizes, widths = np.transpose([(abs(values[n]), w) for n, _, w in rows if w is not None])
    if sizes.any():
        assert widths == pytest.approx(sizes * widths.max() / sizes.max(), abs=1)


def assert_plot_matches(paths, layers):
    """Every drawn point is the recorded one, under one straight-line scale for each axis."""
    drawn, wanted = [], []
    for path, layer in zip(paths, layers, strict=True):
        if layer["x"] and layer["y"]:
            drawn += map(int, re.findall(r"-?\d+", path.replace("h.01", " ")))
            wanted += [
                xy for y in np.atleast_2d(layer["y"]) for xy in zip(layer["x"], y, strict=True)
            ]
    # A constant coordinate is not compared below, so a plot collapsed to one point would pass.
    assert len(set(wanted)) == 1 or np.ptp(np.reshape(drawn, (-1, 2)), axis=0).max() > 2
    for side, pixels, values in zip(
        (1, -1), np.reshape(drawn, (-1, 2)).T, np.transpose(wanted), strict=True
    ):
        if np.ptp(pixels) > 2:
            line = np.polynomial.Polynomial.fit(values, pixels, 1)
            assert side * line.coef[1] > 0
            assert np.abs(line(values) - pixels).max() < 1.1


def assert_tile_matches(address, sums):
    """Its shades add up, along each row and column, to the recorded sums under one scale."""
    image = Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2])))
    shades = np.asarray(image, float) - (SHADES // 2 if image.mode == "P" else 0)
    drawn, wanted = np.r_[shades.sum(axis=1), shades.sum(axis=0)], sums["rows"] + sums["columns"]
    scale = np.abs(shades).sum() / (sums["size"] or 1) if image.mode == "P" else 255
    # Each pixel is rounded to a shade, and a heat map's scale is found from those rounded shades.
    assert drawn == pytest.approx(scale * np.array(wanted), abs=image.width / 2, rel=0.2)


def assert_panel_matches(shown, data):
    data = dict(data)
    assert shown["title"] == data.pop("title")
    assert data.pop("note") in shown["text"]
    if shown["rows"]:
        assert_bars_match(shown["rows"], next(iter(data.values())))
    elif "layers" in data:
        assert_plot_matches(shown["paths"], data["layers"])
    elif shown["cells"]:
        columns = [values for column in data["columns"] for values in column.values()]
        for texts, values in zip(zip(*shown["cells"], strict=True), columns, strict=True):
            for text, value in zip(texts, values, strict=True):
                if type(value) in (int, float):
                    assert_rounds_to(text, value)
    elif shown["words"]:
        (lines,) = data.values()
        wanted = [pair for line in lines.values() for pair in line]
        for (word, text), (written, value) in zip(shown["words"], wanted, strict=True):
            assert word == written
            assert_rounds_to(text, value)
    elif shown["tiles"]:
        assert [name for name, _ in shown["tiles"]] == list(data)
        for name, address in shown["tiles"]:
            assert_tile_matches(address, data[name])
    elif shown["verdicts"]:
        assert shown["verdicts"] == list(data.values())
    else:
        assert data
        assert all(f"{step}{value}" in shown["text"] for step, value in data.items())


@pytest.mark.parametrize("name", mark_slow_except(EXPLORERS, SAMPLE))
def test_every_option_of_every_control_shows_pythons_values(navigate, name):
    chapter, states = EXPLORERS[name]
    page = navigate(f"chapters/{chapter}.html", PHONE)
    explorer = wake(page, name)
    spec = page.evaluate(
        "id => fetch(document.getElementById(id).dataset.states).then(r => r.json())", name
    )
    controls = [control for control in spec["controls"] if not control["tabs"]]
    now = {control["name"]: control["opening"] for control in controls}

    def read_state():
        return json.loads(explorer.evaluate(f"root => JSON.stringify(({READ})(root))"))

    def compare(shown):
        state = states[", ".join(f"{c['name']}={c['texts'][now[c['name']]]}" for c in controls)]
        assert shown["sentence"] == state["sentence"]
        assert shown["spills"] == []
        for panel, data in zip(shown["panels"], state["panels"], strict=True):
            assert_panel_matches(panel, data)

    compare(read_state())
    moves = [(c["name"], at) for c in controls for at in range(len(c["texts"]))]
    random.Random(0).shuffle(moves)
    assert moves
    clickable = explorer.locator("[type=radio], [type=checkbox]").evaluate_all(
        "fields => fields.map(field => field.name)"
    )
    for needs_click, group in groupby(moves, key=lambda move: move[0] in clickable):
        batch = list(group)
        if needs_click:
            readings = []
            for move in batch:
                choose(explorer, *move)
                readings.append(read_state())
        else:
            readings = json.loads(explorer.evaluate(SET_AND_READ, list(map(list, batch))))
        for (control, position), shown in zip(batch, readings, strict=True):
            now[control] = position
            compare(shown)
    for button, preset in zip(
        explorer.locator("[data-preset]").all(), spec["presets"], strict=True
    ):
        button.click()
        now |= preset
        compare(read_state())
    for tabs in (control for control in spec["controls"] if control["tabs"]):
        for position, title in list(enumerate(tabs["texts"]))[1:]:
            choose(explorer, tabs["name"], position)
            expect(explorer.locator(".tl-title:visible")).to_have_text([title])


def test_the_house_follows_its_formula_by_keyboard(navigate):
    page = navigate("chapters/three-lenses.html")
    explorer = wake(page, "house-lenses")
    explorer.locator("[name=size]").press("ArrowRight")
    expect(explorer.locator(".tl-sentence")).to_contain_text("Priced 460")
    expect(explorer.locator("[name=size]")).to_have_attribute("aria-valuetext", "26")
    assert explorer.locator(".tl-value").all_inner_texts()[:5] == ["15", "2", "5", "20", "+90"]
    expect(explorer.locator(".tl-flag")).to_contain_text("Invalid")
