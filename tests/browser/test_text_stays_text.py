"""A label that looks like markup is shown as text, through a real build."""

from playwright.sync_api import expect

from helpers.browsing import Reader, choose, wake
from helpers.tiny_book import FRONT, TinyBook
from threelenses.book.browser import serve

LABEL = "</script><b>x"
PAGE = f"""{FRONT}# Labels

```{{code-cell}}
:tags: [remove-input]
import pandas as pd
from threelenses import figures as draw

x = {LABEL!r}
print(x)
display(pd.DataFrame({{x: [x]}}))
display(draw.ChoiceQuestion(x, options={{x: x, "other": x}}, answer=x))

def view(pick):
    return [
        draw.Bars({{x: len(pick)}}, axis=x, title=x, note=x, flags={{x: x}}),
        draw.Plot(draw.Line([0, 1], [0, len(pick)], x), x=x + "1", y=x + "2", xticks={{0: x}}),
        draw.Steps({{x: x}}),
        draw.Verdict({{x: True}}),
        draw.Words({{x: pd.Series({{x: 1}})}}, axis=x + "3"),
        draw.Pictures({{x: draw.Heat([[1, -1]])}}, key=(x, x)),
    ], pick

draw.Explorer("labels", x, view, pick=draw.Choice(x, ["plain", x]), presets={{x: {{"pick": x}}}})
```

Inline: {{eval}}`x`.
"""


def test_markup_in_a_label_is_displayed(browser, tmp_path):
    TinyBook.create(tmp_path, {"index": PAGE})
    with serve(tmp_path / "_build" / "html") as address:
        reader = Reader(browser, address)
        for path in ("explorers/labels.html", "chapters/index.html"):
            page = reader.visit(path)
            explorer = wake(page, "labels")
            choose(explorer, "pick", 1)
            expect(explorer.locator(".tl-sentence")).to_have_text(LABEL)
            assert explorer.inner_text().count(LABEL) == 23
            assert page.locator("b").count() == 0
        page.locator("[data-question] input").first.check()
        page.locator("[data-question] button").click()
        assert page.locator("article").inner_text().count(LABEL) == 23 + 7
        assert page.locator("b").count() == 0
        assert reader.close() == []
