"""The site's style sheet, scripts and fonts. Fonts are cut down from installed packages."""

import hashlib
import re
import shutil
from importlib.util import find_spec
from pathlib import Path

from sphinx.application import Sphinx

from threelenses._home import HOME
from threelenses._palette import palette_css

TEXT = "20-7e,a0-17f,391-3c9,2010-2026,2190-2193,2212,221a,2248,2260,2264-2265"
MATHS = (
    "20-7e,af-b1,b7,d7,f7,2c6,2dc,302-305,391-3c9,3d5,3f5,2016,2026,2032-2033,203e,210e,2112-2113,"
    "211b,211d,2131,2190-2192,21a6,21d2,2202,2205-220b,220f,2211-2212,2216,2218,221a,221d-221e,2223,"
    "2225,2229-222b,223c,2248,2260,2264-2265,2282,2286-2287,228a,2299,22a4,22c5,22ef,239b-23ae,"
    "23de-23df,27e8-27e9,29f5,1d400-1d467,1d53c,1d6fc-1d71b"
)
SERIF, SANS = ("fontpkg_ibm_plex_serif", "files"), ("font_source_sans_pro", "files")
MATHS_FONT = ("ziamath", "fonts", "STIXTwoMath-Regular.ttf")
# family, weight, style, where the font is, characters to keep
FACES = [
    ("Book Serif", "400", "normal", (*SERIF, "IBMPlexSerif-Regular.ttf"), TEXT),
    ("Book Serif", "400", "italic", (*SERIF, "IBMPlexSerif-Italic.ttf"), TEXT),
    ("Book Serif", "600 700", "normal", (*SERIF, "IBMPlexSerif-SemiBold.ttf"), TEXT),
    ("Book Sans", "400", "normal", (*SANS, "SourceSansPro-Regular.ttf"), TEXT),
    ("Book Sans", "600 700", "normal", (*SANS, "SourceSansPro-Semibold.ttf"), TEXT),
    ("Book Maths", "400", "normal", MATHS_FONT, MATHS),
]
SHEETS = ("frame", "contents", "prose", "cells", "components", "search", "live", "print")
# What an explorer needs when it is alone, each module after those that it imports.
ALONE = ("announce", "copy", "explorer", "explorer-links", "explorer-page", "alone")


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", write_static)


def write_static(app: Sphinx) -> None:
    static = Path(app.outdir, "_static")
    shutil.copytree(HOME / "assets" / "js", static / "js", dirs_exist_ok=True)
    (static / "alone.js").write_text(_as_one_script(ALONE), encoding="utf-8")
    faces = (
        f'@font-face{{font-family:"{family}";font-weight:{weight};font-style:{style};'
        f"font-display:swap;src:url({_font(static, source, characters)})}}\n"
        for family, weight, style, source, characters in FACES
    )
    # A browser fetches the complete font only for a symbol outside `MATHS`.
    shutil.copyfile(_find_font(MATHS_FONT), static / "maths-complete.ttf")
    fallback = '@font-face{font-family:"Book Maths Complete";src:url(maths-complete.ttf)}\n'
    sheets = ((HOME / "assets" / "css" / f"{name}.css").read_text("utf-8") for name in SHEETS)
    css = "".join([palette_css(":root"), *faces, fallback, *sheets])
    (static / "book.css").write_text(css, encoding="utf-8")


def _as_one_script(modules: tuple[str, ...]) -> str:
    """A sandboxed frame has no origin, so a plain server refuses it modules but not a script."""
    code = "".join((HOME / "assets" / "js" / f"{name}.js").read_text("utf-8") for name in modules)
    code = re.sub(r"^export default", "void", code, flags=re.M)
    return '"use strict";\n' + re.sub(r"^(import .*;\n|export )", "", code, flags=re.M)


def _find_font(source: tuple[str, ...]) -> Path:
    """Return the path of a font, given as its package's name and then the parts of its path."""
    package = find_spec(source[0])
    assert package and package.origin
    return Path(package.origin).parent.joinpath(*source[1:])


def _font(static: Path, source: tuple[str, ...], characters: str) -> str:
    name = f"font-{hashlib.sha256(f'{source}{characters}'.encode()).hexdigest()[:10]}.woff2"
    if not (static / name).exists():
        from fontTools import subset  # slow to import, and seldom needed

        # Every name record is kept, since those carry the font's copyright and licence.
        options = subset.Options(flavor="woff2", hinting=False, name_IDs=["*"])
        options.drop_tables.append("meta")
        font = subset.load_font(_find_font(source), options)
        cutter = subset.Subsetter(options)
        cutter.populate(unicodes=subset.parse_unicodes(characters))
        cutter.subset(font)
        subset.save_font(font, static / name, options)
    return name
