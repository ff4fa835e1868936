"""The generated notebooks in notebooks/, as JSON."""

import json

from helpers.support import ROOT


def read_notebook(page):
    return json.loads((ROOT / "notebooks" / f"{page}.ipynb").read_bytes())


def get_sources(notebook, cell_type):
    return ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == cell_type]
