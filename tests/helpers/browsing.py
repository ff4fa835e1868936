"""A reader's browser, confined to servers that the tests started."""

import re
from urllib.parse import urlsplit

from helpers.support import ROOT

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
PHONE, DESK = {"width": 375, "height": 720}, {"width": 1366, "height": 900}


class Reader:
    def __init__(self, browser, *allowed):
        self.browser, self.allowed, self.contexts, self.faults = browser, allowed, [], []

    def visit(self, address, viewport=DESK, **options):
        context = self.browser.new_context(viewport=viewport, reduced_motion="reduce", **options)
        self.contexts.append(context)
        # Playwright's driver matches the pattern, so allowed requests make no round trip to Python.
        prefixes = "|".join(map(re.escape, (*self.allowed, "file://")))
        context.route(re.compile(f"^(?!{prefixes})"), self._confine)
        page = context.new_page()
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", lambda line: line.type == "error" and self.faults.append(line.text))
        page.goto(address if urlsplit(address).scheme else self.allowed[0] + address)
        return page

    def _confine(self, route):
        """Abort and report the request, unless its prefix was allowed after `visit`."""
        if route.request.url.startswith((*self.allowed, "file://")):
            route.continue_()
        else:
            self.faults.append(f"asked for {route.request.url}")
            route.abort()

    def close(self):
        for context in self.contexts:
            context.close()
        return self.faults


# Most of a page's elements are syntax-highlighting spans, and axe's time grows with their number.
# Spans with equal keys get the same verdict, so all but the first are replaced by their text.
# The key includes the two properties for which axe withholds a verdict on contrast.
UNWRAP_DUPLICATE_TOKENS = """() => {
    const keys = new Set(), duplicates = [];
    for (const block of document.querySelectorAll(".highlight pre")) {
        const ancestors = [];
        for (let node = block; node; node = node.parentElement) {
            ancestors.push(node.tagName, node.className);
        }
        const context = ancestors.join(), { right } = block.getBoundingClientRect();
        for (const token of block.querySelectorAll(":scope > span:not(:has(*))")) {
            const isWord = /[a-z0-9]{2}/i.test(token.textContent);
            const box = token.getBoundingClientRect();
            const isVisible = box.width > 0 && box.right <= right;
            const key = [context, token.className, isWord, isVisible].join();
            if (keys.has(key)) duplicates.push(token);
            keys.add(key);
        }
    }
    for (const token of duplicates) token.replaceWith(token.textContent);
    for (const block of document.querySelectorAll(".highlight pre")) block.normalize();
}"""


def violations(page):
    """Return axe's violations. Removes repeated syntax highlighting from `page`."""
    page.evaluate(UNWRAP_DUPLICATE_TOKENS)
    page.evaluate(AXE.read_text("utf-8"))
    return page.evaluate(
        """async () => (await axe.run({resultTypes: ["violations"]})).violations.flatMap(
            rule => rule.nodes.map(node => `${rule.id}: ${node.html.slice(0, 160)}`))"""
    )


def wake(page, name):
    """Scroll an explorer into view, and wait for its controls."""
    explorer = page.locator(f'[data-explorer="{name}"]')
    explorer.scroll_into_view_if_needed()
    explorer.locator(".tl-controls:not([disabled])").wait_for()
    return explorer


def wake_all(page):
    for explorer in page.locator("[data-explorer]").all():
        wake(page, explorer.get_attribute("data-explorer"))
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")


def choose(explorer, control, position):
    """Set a control as a reader would, whatever kind it is."""
    field = explorer.locator(f'[name="{control}"]')
    match field.first.evaluate("field => field.type"):
        case "range":
            field.fill(str(position))
        case "checkbox":
            field.set_checked(bool(position))
        case "radio":
            field.nth(position).check()
        case _:
            field.select_option(index=position)
