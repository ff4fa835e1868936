"""Typeset TeX as MathML at build, and refuse what cannot be typeset."""

import re
from xml.etree import ElementTree

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.writers.html5 import HTML5Translator

from .mathml_core import convert_to_core

logger = logging.getLogger(__name__)

SIGNS = ("=", "≈", "≤", "≥", "+", "−")
OPENING, CLOSING = ("(", "[", "{"), (")", "]", "}")
SCRIPTED = ("msub", "msup", "msubsup", "munder", "munderover")
ACCENTS = {"^": "ˆ", "~": "˜", "¯": "‾"}  # the converter's, and those of a letter's width
NAME, THIN = re.compile("[A-Za-z]{2,}"), "0.17em"
SHORT_SYMBOLS = 12  # a formula of this many fits any line, and reads badly if broken


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (visit, None), (visit, None))
    app.connect("doctree-resolved", hold_punctuation, priority=700)  # after the notebook


def hold_punctuation(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """A browser would let the full stop after a formula start a line."""
    for formula in list(doctree.findall(nodes.math)):
        after = formula.next_node(descend=False, siblings=True)
        if isinstance(after, nodes.Text) and (marks := re.match("[.,;:?)]+", after)):
            formula["punctuation"] = marks[0]
            formula.parent[formula.parent.index(formula) + 1] = nodes.Text(after[marks.end() :])


def parse(tex: str, display: str) -> ElementTree.Element:
    """The formula's row of symbols. The converter passes over most mistakes, so look for them."""
    bare = re.sub(r"\\[\\{}]", "", tex)
    if bare.count("{") != bare.count("}"):
        raise ValueError("unbalanced braces")
    tree = convert_to_core(tex, display)
    if unknown := re.search(r"\\[A-Za-z]+", " ".join(tree.itertext())):
        raise ValueError(f"unknown command {unknown[0]}")
    if any(len(part) != 2 for part in tree.iterfind(".//mfrac")):
        raise ValueError("a fraction needs two parts")
    for symbol in list(tree.iter()):
        as_tex_sets_it(symbol)
    for row in tree.iter("mrow"):
        space_names(row)
    return tree[0]


def base(symbol: ElementTree.Element) -> ElementTree.Element:
    """A symbol without its subscript and superscript."""
    return base(symbol[0]) if symbol.tag in SCRIPTED else symbol


def as_tex_sets_it(symbol: ElementTree.Element) -> None:
    text = symbol.text or ""
    # TeX stretches a bracket only after \left or \right; MathML stretches all of them.
    if text in ("{", "}", "|", "‖"):
        symbol.attrib.setdefault("stretchy", "false")
    if text in ("|", "‖", "/", "∂", "∇", "!", "∅", "∞"):
        symbol.attrib.update(lspace="0", rspace="0")
    if text in ("⧵", ";"):
        symbol.tag = "mo"
    if symbol.tag in ("msup", "msubsup") and symbol[-1].text in ("′", "″"):
        # The font draws a prime small and raised, and a superscript would do both again.
        letter, *subscript, prime = symbol
        primed = ElementTree.Element("mrow")
        primed.extend([letter, prime])
        symbol.tag, symbol[:] = "msub" if subscript else "mrow", [primed, *subscript]
    if symbol.tag == "mi" and re.fullmatch("[Α-Ω]", text):
        symbol.set("mathvariant", "normal")
    if symbol.tag == "msub" and symbol[0].text in ("lim", "min", "max", "argmin", "argmax"):
        symbol.tag = "munder"  # which moves beside it again in a line of text
        symbol[0].set("movablelimits", "true")
    if symbol.tag == "mover" and symbol[1].text in ACCENTS:
        symbol.set("accent", "true")
        letters, accent = symbol
        if len("".join(letters.itertext())) == 1:
            accent.text = ACCENTS[accent.text or ""]
            accent.set("stretchy", "false")


def space_names(row: ElementTree.Element) -> None:
    """A name such as log or Var touches its bracket, and stands apart from any other neighbour."""
    symbols = [None, *map(base, row), None]
    for before, name, after in zip(symbols, symbols[1:], symbols[2:], strict=False):
        if name is None or name.tag not in ("mi", "mo") or not NAME.fullmatch(name.text or ""):
            continue
        follows = before is not None and (before.tag != "mo" or before.text in CLOSING)
        leads = after is not None and after.tag != "mo"
        name.tag = "mo"
        name.attrib.update(lspace=THIN if follows else "0", rspace=THIN if leads else "0")


def terms(row: ElementTree.Element) -> list[list[ElementTree.Element]]:
    """Cut a formula at its outer `SIGNS`: a phone cannot wrap a single piece of MathML."""
    pieces: list[list[ElementTree.Element]] = [[]]
    depth = 0
    for symbol, before in zip(row, [None, *row], strict=False):
        depth += (symbol.text in OPENING) - (base(symbol).text in CLOSING)
        follows_value = before is not None and before.text not in SIGNS
        if symbol.text in SIGNS and not depth and follows_value:
            # The empty first operand keeps the sign spaced as one between two things.
            pieces.append([ElementTree.Element("mi")])
        if symbol.text == "−" and not follows_value:
            symbol.set("form", "prefix")
        pieces[-1].append(symbol)
    return pieces


def to_mathml(tex: str, *, block: bool) -> str:
    row = parse(tex, "block" if block else "inline")
    pieces = terms(row)
    if len("".join(row.itertext())) <= SHORT_SYMBOLS:
        pieces = [list(row)]
    markup = (
        "".join(ElementTree.tostring(symbol, "unicode", method="html") for symbol in piece)
        for piece in pieces
    )
    style = ' displaystyle="true"' if block else ""
    return "<wbr>".join(f"<math{style}>{piece}</math>" for piece in markup)


def visit(translator: HTML5Translator, node: nodes.math | nodes.math_block) -> None:
    block = isinstance(node, nodes.math_block)
    try:
        html = to_mathml(node.astext(), block=block)
    except Exception as error:  # the converter's errors share no base class
        cause = str(error) or type(error).__name__
        logger.warning("Bad TeX (%s): %s", cause, node.astext().strip(), location=node)
        raise nodes.SkipNode from error
    if "punctuation" in node:
        *first, last = html.split("<wbr>")
        html = "<wbr>".join([*first, f'<span class="unbroken">{last}{node["punctuation"]}</span>'])
    if block:
        html = f"{translator.starttag(node, 'div', CLASS='equation', tabindex='0')}{html}</div>"
    translator.body.append(html)
    raise nodes.SkipNode
