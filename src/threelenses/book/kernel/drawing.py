"""Draw a figure as SVG twice, for a desk and for a phone, each following light or dark mode."""

import io
import re
from typing import Any

import matplotlib as mpl
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from threelenses._palette import PALETTE

from . import phone

# Libraries hard-code black and grey type, which must follow the colour scheme too.
ROLES = {light: name for name, (light, _) in PALETTE.items()} | {"#000000": "ink", "#333333": "ink"}
METADATA = {"Date": None, "Creator": None}


def export_narrow_svg(figure: Figure) -> dict[str, Any]:
    """Rearrange `figure` in place for a phone, and export it."""
    (phone.reflow if _has_constrained_layout(figure) else phone.squeeze)(figure)
    return export_svg(figure)


def _has_constrained_layout(figure: Figure) -> bool:
    return isinstance(figure.get_layout_engine(), ConstrainedLayoutEngine)


def _print_in_one_pass(figure: Figure, file: io.StringIO) -> None:
    """Lay out and draw `figure` together. `savefig` would draw it once more, for the layout."""
    canvas, dpi = figure.canvas, figure.dpi
    try:
        FigureCanvasSVG(figure).print_svg(file, metadata=METADATA)
    finally:
        figure.set_canvas(canvas)
        figure.dpi = dpi


def export_svg(figure: Figure) -> dict[str, Any]:
    """Return the SVG text of `figure`, with its width and height in pixels."""
    drawn = io.StringIO()
    # Saving a tight crop would otherwise hand the figure over to the default layout.
    with mpl.rc_context({"svg.hashsalt": "threelenses", "figure.constrained_layout.use": False}):
        if _has_constrained_layout(figure):
            _print_in_one_pass(figure, drawn)
        else:
            figure.savefig(drawn, format="svg", metadata=METADATA, bbox_inches="tight")
    svg = re.sub(
        r"(?<=: )#[0-9a-f]{6}",
        lambda colour: f"var(--{ROLES[colour[0]]})" if colour[0] in ROLES else colour[0],
        drawn.getvalue(),
    )
    light, dark = (
        ";".join(f"--{name}:{pair[mode]}" for name, pair in PALETTE.items()) for mode in (0, 1)
    )
    style = f"svg{{{light};fill:var(--ink)}}@media(prefers-color-scheme:dark){{svg{{{dark}}}}}"
    svg = svg.replace("</svg>", f"<style>{style}</style></svg>")
    width, height = map(float, re.findall(r'(?:width|height)="([\d.]+)pt"', svg)[:2])
    return {"svg": svg, "width": round(width * 4 / 3), "height": round(height * 4 / 3)}
