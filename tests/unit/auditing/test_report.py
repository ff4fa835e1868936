"""The file that is sent to other people."""

import re

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import threelenses as tl

MARKUP, DOLLARS = '<script src="x.js">&', "cost in $ or $_"


@pytest.fixture(scope="module")
def report():
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {MARKUP: random.normal(size=300), DOLLARS: random.choice(["<img src=x>", "$a_$"], 300)},
        [f"person-{n}" for n in range(300)],
    )
    X.iloc[::9, 0] = np.nan

    def model(rows):
        return rows[MARKUP].fillna(3) + (rows[DOLLARS] == "$a_$")

    options = {"wanted": "higher", "threshold": 1, "actions": {MARKUP: tl.Action(values=[2.0])}}
    return tl.audit(model, X, model(X) + random.normal(size=300), by=DOLLARS, seed=7, **options)


def test_the_file_stands_alone_and_names_stay_text(report, tmp_path):
    settings = dict(mpl.rcParams)
    text = report.to_html(tmp_path / "a.html", title=MARKUP, rows=True).read_text("utf-8")
    assert dict(mpl.rcParams) == settings
    page = BeautifulSoup(text, "html.parser")
    assert not page.select("script, img, iframe, [src]")
    links = [link for _, link in re.findall(r'(href="|url\()([^")]*)', text)]
    assert links and all(link.startswith(("#", "data:")) for link in links)
    assert page.h1.text == MARKUP
    drawn = page.select_one("#importance svg")
    assert MARKUP in drawn.text and DOLLARS in drawn.text and MARKUP in drawn["aria-label"]
    assert f"With {MARKUP} missing, it is 3." in page.select_one("#effects figcaption").text
    record = {name.text: name.find_next("dd").text for name in page.select("dt")}
    assert (record["Seed"], record["Rows audited"]) == ("7", "300 rows")
    assert f"pandas {pd.__version__}" in record["Versions"]
    assert "person-" in page.select_one("#cases").text
    assert "person-" in page.select_one("#recourse").text


def test_by_default_it_holds_no_rows_and_replaces_no_file(report, tmp_path):
    path = tmp_path / "a.html"
    path.write_text("mine")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        report.to_html(path)
    assert path.read_text() == "mine"
    assert "person-" not in report.to_html(path, overwrite=True).read_text("utf-8")


def test_it_describes_and_draws_itself(report):
    assert "<script" not in report._repr_html_()
    assert list(report.to_frame().index) == list(report.steps)
    assert report.plot().get_yticklabels()[0].get_text() == MARKUP
