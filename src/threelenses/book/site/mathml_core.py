"""Convert TeX to MathML Core, the subset of MathML that every browser draws.

latex2mathml writes MathML 3. Chromium ignores the rest of that standard without an error, so each
such feature is rewritten here as Unicode or as a class that `prose.css` styles, or is refused.
"""

import re
import unicodedata
from contextlib import suppress
from html import unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

CORE_ELEMENTS = {
    *("math", "mi", "mn", "mo", "mtext", "mspace", "mrow", "mstyle", "mpadded", "mphantom"),
    *("mfrac", "msqrt", "mroot", "msub", "msup", "msubsup", "munder", "mover", "munderover"),
    *("mtable", "mtr", "mtd"),
}
CORE_ATTRIBUTES = {
    *("class", "style", "display", "displaystyle", "scriptlevel", "linethickness"),
    *("mathvariant", "mathcolor", "mathbackground", "mathsize", "accent", "accentunder"),
    *("form", "fence", "separator", "stretchy", "symmetric", "largeop", "movablelimits"),
    *("lspace", "rspace", "minsize", "maxsize", "width", "height", "depth", "voffset"),
    *("columnspan", "rowspan"),
}
ENCLOSURES = {"box", "updiagonalstrike", "downdiagonalstrike"}
# The converter treats an environment that it does not know as a plain group.
ALIGNED_ENVIRONMENT = re.compile(r"\\(begin|end)\{aligned\}")
GATHERED_ENVIRONMENT = re.compile(r"\\(begin|end)\{gathered\}")
ROW_SYNTAX = re.compile(r"\\\\|(?<!\\)&")


def convert_to_core(tex: str, display: str) -> Element:
    """Return the `math` element for `tex`. Raise ValueError if a browser could not draw it."""
    tree = convert_to_element(_normalize_tex(tex), display=display)
    del tree.attrib["xmlns"]
    for element in tree.iter():
        if element.attrib.pop("linebreak", None) == "newline" or element.text == "&":
            raise ValueError(r"& and \\ need aligned, gathered, cases, array or a matrix")
        element.text = element.text and unescape(element.text)
        _rewrite_element(element)
        if element.tag not in CORE_ELEMENTS:
            raise ValueError(f"browsers do not draw the MathML element {element.tag}")
        if unsupported := sorted(element.attrib.keys() - CORE_ATTRIBUTES):
            raise ValueError(f"browsers do not support the MathML attribute {unsupported[0]}")
    return tree


def _normalize_tex(tex: str) -> str:
    if ROW_SYNTAX.search(tex) and not re.search(r"\\(begin|substack)", tex):
        # As in Sphinx, a formula with rows and no environment is aligned.
        tex = rf"\begin{{aligned}}{tex}\end{{aligned}}"
    tex = ALIGNED_ENVIRONMENT.sub(r"\\\1{align*}", tex)
    tex = GATHERED_ENVIRONMENT.sub(r"\\\1{matrix}", tex)
    # The converter leaves a single upright letter italic, unless it is in a group of its own.
    return re.sub(r"\\mathrm\{(\w)\}", r"\\mathrm{{\1}}", tex)


def _rewrite_element(element: Element) -> None:
    if element.get("mathvariant", "normal") != "normal":
        _apply_variant(element, element.attrib.pop("mathvariant"))
    if element.tag == "mtext":
        element.text = re.sub(r"\\([&%$#_])", r"\1", element.text or "")
    elif element.tag == "menclose" and (notations := element.get("notation", "").split()):
        if ENCLOSURES.issuperset(notations):
            element.tag, element.attrib = "mrow", {"class": " ".join(notations)}
    elif element.tag == "mtable":
        _style_table(element)
    elif element.tag in ("mover", "munder") and element[-1].attrib.pop("accent", None) == "true":
        element.set("accent" if element.tag == "mover" else "accentunder", "true")
    for index, child in enumerate(element):
        # The brackets of a matrix are its siblings.
        if child.tag == "mtable" and 0 < index < len(element) - 1:
            for bracket in (element[index - 1], element[index + 1]):
                bracket.attrib |= {"stretchy": "true"} if bracket.tag == "mo" else {}


def _apply_variant(element: Element, variant: str) -> None:
    """Replace letters by their styled code points, such as bold italic beta, U+1D737."""
    if element.tag == "mtext":
        element.set("class", variant)
    else:
        element.text = "".join(_style_character(char, variant) for char in element.text or "")


def _style_character(character: str, variant: str) -> str:
    """Return the styled form of `character`, or `character` if Unicode has none."""
    name = re.sub(r"LATIN |GREEK |LETTER |LUNATE ", "", unicodedata.name(character, ""))
    style = variant.upper().replace("-ITALIC", " ITALIC")
    # A few letters, such as ℝ, were encoded before the mathematical block and lack its prefix.
    older_style = style.replace("FRAKTUR", "BLACK-LETTER")
    for candidate in (f"MATHEMATICAL {style} {name}", f"{older_style} {name}"):
        with suppress(KeyError):
            return unicodedata.lookup(candidate)
    # Digits have no bold italic form.
    return _style_character(character, "bold") if variant == "bold-italic" else character


def _style_table(table: Element) -> None:
    """Replace a table's attributes for alignment, spacing and rules by classes on its cells."""
    row_lines, column_lines = (
        table.attrib.pop(name, "none").split() for name in ("rowlines", "columnlines")
    )
    table.attrib.pop("rowspacing", None)
    if table.attrib.pop("columnspacing", "").startswith("0"):
        table.set("class", "aligned")
    for row_index, row in enumerate(table):
        for column_index, cell in enumerate(row):
            classes = [f"align-{cell.attrib.pop('columnalign', 'center')}"]
            classes += ["rule-above"] * _has_rule_before(row_lines, row_index)
            classes += ["rule-left"] * _has_rule_before(column_lines, column_index)
            cell.set("class", " ".join(classes))


def _has_rule_before(lines: list[str], index: int) -> bool:
    """`lines` describes the gaps in order, and its last item applies to all later gaps."""
    return index > 0 and bool(lines) and lines[min(index, len(lines)) - 1] != "none"
