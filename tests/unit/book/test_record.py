import json
from types import SimpleNamespace

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from nbformat import v4

from threelenses import figures as draw
from threelenses.book.checks import generated, record
from threelenses.book.checks.comparison import Tolerance, differences
from threelenses.book.checks.runs import Run
from threelenses.book.kernel.outputs import describe, plain
from threelenses.book.site.maths import to_mathml

WIDE = Tolerance(0.05)


def differs(old, new, tolerance=Tolerance()):  # noqa: B008
    return bool(list(differences(old, new, tolerance, "x")))


@pytest.mark.parametrize(
    ("old", "new"), [(1.0, 1 + 1e-9), (0, -1e-13), (5e7, 5e7 + 0.5), (3, 3.0), ("nan", "nan")]
)
def test_noise_is_no_difference(old, new):
    assert not differs(old, new)


@pytest.mark.parametrize(("old", "new"), [(0.851, 0.85101), (1e-5, 2e-5), (61.3, 63.75)])
def test_a_small_move_is_a_difference(old, new):
    assert differs(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (0.02, -0.02),
        (0.001, 0.002),
        (1994, 2024),
        (50.0, 52.0),
        (5e7, 5e7 + 1),
        (True, 1),
        ("50 bins", "52 bins"),
        ("+2.0%", "−2.0%"),
        ("accuracy 0.85", "accuracy 0.86"),
        ("x1", "x2"),
        ([1, 2], [1, 2, 3]),
        ({"Age": 1, "Size": 2}, {"Size": 2, "Age": 1}),
        (1.0, "nan"),
    ],
)
def test_no_tolerance_covers_text_whole_numbers_signs_or_order(old, new):
    assert differs(old, new, WIDE)


def test_a_wider_tolerance_is_relative():
    assert not differs([0.191, 1910.5], [0.199, 1990.5], WIDE)


def recorded(shown):
    page = v4.new_notebook(cells=[v4.new_code_cell("shown")])
    entries = record.shown_by(Run(outputs={"0": [plain(describe(shown))]}), page)
    plt.close("all")
    return entries


def bars(labels):
    draw.bars(pd.Series([3, 5], labels), xlabel="Sales")
    return plt.gcf()


def curve(middle, **axes):
    ax = draw.panels()
    ax.plot([0, 1, 2], [1e-20, middle, 1e-11])
    ax.set(**axes)
    return ax.figure


def explorer(value):
    def view(on):
        return [draw.Bars({"p": value, "one": 1}, axis="p", fmt=".0e")], ""

    return draw.Explorer("p", "?", view, on=draw.Switch("On"))


@pytest.mark.parametrize(
    ("make", "old", "new"),
    [
        (float, 1e-15, 9e-10),
        (float, 9e-10, 0),
        (lambda p: draw.Table(pd.Series([p, 0.5]), ".0e"), 1e-15, 9e-10),
        (explorer, 1e-15, 9e-10),
        (bars, [2008, 2010], [2010, 2008]),
        (curve, 1e-15, 1e-12),
        (lambda middle: curve(middle, yscale="log", ylim=(1e-20, 1)), 1e-15, 1e-12),
    ],
)
def test_what_a_reader_can_see_is_never_noise(make, old, new):
    before, after = recorded(make(old)), recorded(make(new))
    assert before.keys() != after.keys() or any(
        differs(before[name].data, entry.data, entry.tolerance) for name, entry in after.items()
    )


def test_noise_that_a_table_rounds_away_stays_noise():
    (before,), (after,) = (recorded(pd.Series([p, 0.5])).values() for p in (1e-15, -3e-14))
    assert not differs(before.data, after.data, after.tolerance)


@pytest.mark.parametrize(("machine", "level"), [("x86_64", "warning"), ("aarch64", "info")])
def test_the_record_binds_on_one_platform(tmp_path, monkeypatch, machine, level):
    (tmp_path / "results").mkdir()
    (tmp_path / "results" / "page.json").write_text(json.dumps({"format": 2, "value: x": 1}))
    said = []
    logger = SimpleNamespace(
        warning=lambda *_, **__: said.append("warning"), info=lambda *_: said.append("info")
    )
    monkeypatch.setattr(generated, "logger", logger)
    monkeypatch.setattr(generated, "sys", SimpleNamespace(platform="linux"))
    monkeypatch.setattr(generated.platform, "machine", lambda: machine)
    run = Run(values={"-1": {"x": {"value": 2}}})
    record.check(SimpleNamespace(srcdir=tmp_path), "chapters/page", run, v4.new_notebook())
    assert said == [level]


@pytest.mark.parametrize("tex", [r"\frac{1}{", r"\frac{1}", "x^", r"\left( x", r"\foo", "x^1^2"])
def test_bad_tex_is_refused(tex):
    with pytest.raises(Exception, match=r".*"):
        to_mathml(tex, block=False)


def test_only_a_long_formula_can_wrap_and_only_at_its_outer_signs():
    assert "<wbr>" not in to_mathml("x = 0", block=False)
    assert to_mathml("y = -100a + (200b - 300c)", block=True).count("<wbr>") == 2
