"""A typed number must be in the page's code or outputs, or be listed as given."""

import re

import pytest

from helpers.tiny_book import FRONT, TinyBook
from threelenses.book.checks import generated

CODE = """
```{code-cell}
import pandas as pd

from threelenses import figures as draw

row_count, share = 1_500, 0.8  # not 101
print(row_count + 2)
pd.Series({"Mean": 1000 / 7})
```

```{code-cell}
:tags: [check]
assert row_count > 1499, "There are 102 rows"
```

```{code-cell}
draw.Explorer(
    "numbers",
    "How many?",
    lambda step: ([], f"It is {step * 103}."),
    step=draw.Slider("Step", [2, 3], 2),
)
```

```{code-cell}
---
mystnb:
  figure: {name: fig-bar, caption: "A bar of 375, not 104, out of {eval}`row_count * 7`."}
  image: {alt: "A bar of 375, not 105."}
---
draw.bars(pd.Series([row_count / 4]), xlabel="Rows")
```
"""
PROSE = r"""
There are 102 rows: 1,500 or 1.5 thousand, 80% of them, over 1,499, and then 1,502. The mean is
142.9 and not 143. The explorer opens at 206, and reaches 309. It dates from 1953, costs
{eval}`row_count * 3`, and gives {eval}`Math(f"x = {row_count * 5}")`.
L2 and GPT-7 are names, `depth=77` is code, and $x_{12} = 106$ is a formula.

$$
y = 1{,}500 + \frac{107}{x}
$$

| Typed |
|---|
| 108 |

```{exercise} Own numbers
:label: exercise-own

Double 333.
```

```{solution-start} exercise-own
```

Twice 333 is 666.

```{solution-end}
```
"""


def test_accept_refuses_exactly_the_untraced_numbers(tmp_path):
    front = FRONT.replace("\n---", "\ngiven: {Years: [1953, 1999]}\n---")
    book = TinyBook.write(tmp_path, {"index": f"{front}# Numbers\n{CODE}{PROSE}"})
    result = book.build(THREELENSES_ACCEPT=1)
    assert result.returncode != 0
    untraced = re.findall(r"index\.md:\d+: WARNING: The number (\S+) in", result.stdout)
    assert sorted(map(int, untraced)) == [102, 104, 105, 106, 107, 108, 143, 309, 666]
    table_line = f"{front}# Numbers\n{CODE}{PROSE}".splitlines().index("| Typed |") + 1
    assert f"index.md:{table_line}: WARNING: The number 108" in result.stdout
    assert "`given` lists 1999, which the page does not type" in result.stdout
    assert result.stdout.count("WARNING") == len(untraced) + 1
    assert book.build().stdout.count("WARNING") == len(untraced) + 1


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("[2015]", r"`given` must map each source to its numbers; got \[2015\]"),
        ("{Year: last}", "`given: Year` must hold only numbers; got 'last'"),
    ],
)
def test_malformed_given_is_refused(book, given, message):
    book.edit("chapters/ages.md", "{Year of the study: 2015}", given)
    assert re.search(message, book.build().stdout)


def test_untraced_number_is_only_reported_on_another_platform(book, monkeypatch):
    monkeypatch.setattr(generated.platform, "machine", lambda: "aarch64")
    book.edit("chapters/sums.md", "Two and", "77 and")
    assert "The number 77" in book.build(check=True, THREELENSES_ACCEPT=1).stdout
