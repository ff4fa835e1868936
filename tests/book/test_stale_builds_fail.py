"""Each fault fails the build, names the page and the cause, and fails again."""

import re
import shutil

import pytest

from threelenses.book.checks import generated

PAGE, RECORD = "chapters/ages.md", "results/ages.json"
FAULTS = {
    "a cell that raises": (PAGE, "print(len(age))", "1 / 0", "ZeroDivisionError"),
    "a stray warning": (
        PAGE,
        "print(len(age))",
        "print(len(age)); __import__('warnings').warn('mind the gap')",
        "stray warning.*mind the gap",
    ),
    "a false claim": (PAGE, "> 50,", "> 70,", 'claim is false: "Most patients are over fifty"'),
    "a reworded claim": (PAGE, "over fifty.", "under forty.", "words that are not on the page"),
    "a check that defines": (PAGE, "assert age", "x = 1\nassert age", "holds only lines of"),
    "a check that cannot fail": (PAGE, "age.median() > 50", "(age > 50).all", "cannot fail"),
    "a check that quotes code": (
        PAGE,
        '"Most patients are over fifty"',
        '"heart.load()"',
        "quotes",
    ),
    "edited prose": (PAGE, "were seen", "were treated", "notebook.*were seen.*were treated"),
    "a deleted check": (
        PAGE,
        """assert age.median() > 50, "Most patients are over fifty"\n""",
        "",
        r"lost its check.*Most patients are over fifty\..*age.median\(\) > 50",
    ),
    "a recolored figure": (
        PAGE,
        '"Years"',
        '"Years", color=draw.ORANGE',
        "fig-ages.*facecolor: was #006bab, is now #bd4a00",
    ),
    "a tolerance on printed text": (
        PAGE,
        "from threelenses import figures",
        ":record: {name: count, tolerance: 0.1}\nfrom threelenses import figures",
        "one table or figure",
    ),
    "a mistake that is marked right": (
        PAGE,
        "print(len(age))",
        "draw.NumberQuestion('?', answer=1, places=0, why='', hint='', mistakes={1.2: ''})",
        "would be marked right",
    ),
    "a borrowed explorer that is gone": (PAGE, "Most", "```{explorer} gone\n```\nMost", "gone"),
    "an edited record": (RECORD, '["299"]', '["298"]', "was 298, is now 299"),
    "an edited notebook": ("notebooks/ages.ipynb", "60.8", "61.8", "notebook.*61.8.*60.8"),
    "a changed figure": (PAGE, "head(3) * 1", "head(3) * 1.0001", "fig-ages.*was .*, is now"),
    "a broken reference": (PAGE, "Most", "{ref}`nowhere` Most", "undefined label: 'nowhere'"),
    "a broken citation": (PAGE, "chicco2020", "nobody1999", "could not find bibtex key"),
    "bad TeX": (PAGE, r"\bar{x}", r"\barr{x}", r"Bad TeX \(unknown command \\barr\)"),
    "a leftover eval in maths": (PAGE, r"\bar{x}", "x = {eval}`age.max()`", "leftover {eval}"),
    "a leftover eval in alt text": (PAGE, "Three bars.", "'{eval}`1` bars'", "leftover {eval}"),
    "no alt text": (PAGE, "  image: {alt: Three bars.}\n", "", "no alt text"),
    "no caption": (PAGE, ", caption: Three ages.", "", "no caption"),
    "a raw repr": (PAGE, "print(len(age))", "print(len(age)); object()", "raw repr"),
    "too many explorer states": (
        PAGE,
        "print(len(age))",
        "draw.Explorer('big', 'Why?', None, x=draw.Slider('x', range(2001)))",
        "2,001 states, and the limit is 2,000",
    ),
}
COMMON_FAULTS = {
    "a cell that raises",
    "a false claim",
    "edited prose",
    "a deleted check",
    "a recolored figure",
    "an edited record",
}


def assert_fails_twice(book, pattern):
    for _ in range(2):
        result = book.build()
        assert result.returncode != 0
        assert re.search(pattern, result.stdout, re.S), result.stdout


@pytest.mark.parametrize(
    "fault",
    [pytest.param(name, marks=[pytest.mark.slow] * (name not in COMMON_FAULTS)) for name in FAULTS],
)
def test_an_edit_fails(book, fault):
    path, old, new, cause = FAULTS[fault]
    book.edit(path, old, new)
    assert_fails_twice(book, rf"ages\.md\S* WARNING: (?:(?!WARNING).)*{cause}")


def test_a_missing_record_fails(book):
    (book.directory / RECORD).unlink()
    assert_fails_twice(book, r"ages\.md: WARNING: .*results/ages.json is missing")


def test_an_orphaned_record_fails_until_it_is_accepted_away(book):
    orphan = shutil.copy(book.directory / RECORD, book.directory / "results" / "gone.json")
    assert_fails_twice(book, "results/gone.json is an orphaned record")
    book.build(check=True, THREELENSES_ACCEPT=1)
    assert not orphan.exists()


def test_a_label_removed_from_another_page_fails(book):
    book.edit(PAGE, "(ages)=\n", "")
    assert_fails_twice(book, r"index\.md:\d+: WARNING: undefined label: 'ages'")


def test_a_released_link_cannot_be_accepted_away(book):
    book.edit(PAGE, "name: fig-ages", "name: fig-years")
    result = book.build(THREELENSES_ACCEPT=1)
    assert result.returncode != 0
    assert "released link chapters/ages.html#fig-ages has vanished" in result.stdout


def test_accepting_does_not_excuse_a_false_claim(book):
    book.edit(*FAULTS["a false claim"][:3])
    assert book.build(THREELENSES_ACCEPT=1).returncode != 0


def test_a_label_on_two_pages_fails(book):
    book.edit("chapters/sums.md", "# Sums", "(ages)=\n# Sums")
    assert_fails_twice(book, "duplicate label ages")


def test_a_tolerance_covers_its_own_output_and_nothing_else(book):
    scale = book.directory / "scale.txt"
    book.edit(
        PAGE, "mystnb:\n  figure", "record: {name: three, tolerance: 0.05}\nmystnb:\n  figure"
    )
    book.edit(PAGE, "draw.bars(age.head(3) * 1,", "draw.panels().plot(age.head(3) * scale);  # ")
    book.edit(PAGE, "print(len(age))", f"scale = float(open({str(scale)!r}).read())")
    scale.write_text("1.001")
    book.build(check=True, THREELENSES_ACCEPT=1)
    scale.write_text("1.0411")
    assert book.build(check=True).ran == {"ages"}
    book.edit(PAGE, "age.mean():.1f", "age.mean() * scale:.0f")
    book.build(check=True, THREELENSES_ACCEPT=1)
    scale.write_text("1.04123")
    assert_fails_twice(book, r"Stale.*value: age.mean")


def test_only_computed_values_are_forgiven_on_another_platform(book, monkeypatch):
    monkeypatch.setattr(generated.platform, "machine", lambda: "aarch64")
    book.edit("notebooks/ages.ipynb", "60.8", "61.8")
    assert "bind only on Linux" in book.build(check=True).stdout
    book.edit(PAGE, "were seen", "were treated")
    assert_fails_twice(book, "differs from its notebook")


def test_the_advice_works_where_it_is_given(book):
    book.edit(PAGE, "were seen", "were treated")
    (book.directory / "Makefile").touch()
    assert "`make accept`" in book.build().stdout
    (book.directory / ".threelenses.json").write_text("{}")
    assert f'`threelenses build "{book.directory}" --accept`' in book.build().stdout


def test_removed_check_binds_on_another_platform(book, monkeypatch):
    monkeypatch.setattr(generated.platform, "machine", lambda: "aarch64")
    book.edit(*FAULTS["a deleted check"][:3])
    assert_fails_twice(book, "lost its check")


def test_accept_reports_every_edit_with_its_check(book):
    book.edit(
        PAGE, "Most patients are over fifty.", "It is false that most patients are over fifty."
    )
    book.edit(PAGE, "# Ages", "# The ages")
    book.edit(PAGE, "caption: Three ages", "caption: The first ages")
    output = book.build(check=True, THREELENSES_ACCEPT=1).stdout
    assert (
        "  A checked sentence was reworded.\n"
        "    was:   Most patients are over fifty.\n"
        "    now:   It is false that most patients are over fifty.\n"
        "    check: age.median() > 50\n"
    ) in output
    assert "was # Ages, is now # The ages" in output
    assert "is now **Figure 1.** The first ages." in output
    book.build(check=True)
