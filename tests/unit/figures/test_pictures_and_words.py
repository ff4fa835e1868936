import base64
import io

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from PIL import Image

from threelenses import figures as draw


def markup(panel):
    return BeautifulSoup(panel.alone(), "html.parser")


def greys(tile):
    address = markup(draw.Pictures({"": tile})).img["src"]
    picture = Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2])))
    return np.asarray(picture.convert("L"), int)


def test_a_picture_keeps_each_pixel():
    assert greys([[0, 1], [0.2, 0.6]]).tolist() == [[0, 255], [51, 153]]


def test_a_heat_map_can_be_read_without_colour():
    (ramp,) = greys(draw.Heat([np.linspace(-3, 3, 17)]))
    assert np.diff(ramp).min() > 4
    assert greys(draw.Heat([[0, 1.5, 9]], top=3)).tolist() == [list(ramp[[8, 12, 16]])]


def test_a_heat_map_says_where_its_weight_is():
    values = np.zeros((28, 28))
    values[0, 27], values[14, 14] = -3, 1
    assert markup(draw.Pictures({"": draw.Heat(values)})).img["alt"] == (
        "A heat map. Its heaviest ninth is the top right, with 75% of its weight. "
        "25% of the weight is positive."
    )


def test_the_outline_runs_round_the_lit_pixels():
    page = markup(draw.Pictures({"": draw.Heat([[0, 1]], over=[[0, 1]])}))
    assert page.path["d"] == "M1 0h1M1 1h1M1 0v1M2 0v1"


@pytest.mark.parametrize("tile", [[[2.0]], [[np.nan]], [0.5], draw.Heat([[np.inf]])])
def test_a_tile_that_cannot_be_drawn_truly_is_refused(tile):
    with pytest.raises(ValueError, match="'Odd'"):
        draw.Pictures({"Odd": tile})


def test_words_stay_text_in_order_and_share_one_depth_of_tint():
    lines = {"One": pd.Series([1, -2, 1], ["so", "bad", "so"]), "Two": pd.Series({"good": 4})}
    words = markup(draw.Words(lines, axis="Push", fmt="+.0f")).select(".tl-word")
    assert [word.text for word in words] == ["so +1", "bad −2", "so +1", "good +4"]
    assert [word["style"][-3:] for word in words] == ["12%", "25%", "12%", "50%"]
    assert ["tl-up" in word["class"] for word in words] == [True, False, True, True]
