"""Fail a page that types a number which neither its code nor its outputs contain.

A number is identified by its magnitude, so 1,500 matches `1_500`, and 80% matches 80 or 0.8.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from html import unescape
from typing import Any, NamedTuple

from docutils import nodes
from nbformat import NotebookNode
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx_exercise.nodes import exercise_enumerable_node

from ..site.structure import is_cell
from .claims import is_check, read_claims
from .generated import is_binding
from .runs import Run

logger = logging.getLogger(__name__)

# Digits that follow a letter are part of a name, as in L1, x_2 and GPT-2.
NUMBER = re.compile(
    r"(?<![\w.])(?<![A-Z]-)(?P<digits>(?:\d{1,3}(?:,\d{3})+(?!\d)|\d[\d_]*)(?:\.\d+)?(?:e[-−+]?\d+)?"
    r"|\.\d+(?![\dfeg%]))(?P<unit>\s?%|\s(?:thousand|million)\b)?"
)
UNIT_FACTORS = {"%": Decimal("0.01"), "thousand": Decimal(10**3), "million": Decimal(10**6)}
CODE_COMMENT = re.compile(r"(?:^|\s)#\s.*")
SVG_TEXT = re.compile(r"<!-- (.*?) -->")  # matplotlib writes each string beside its glyphs
# Listings are code, a link shows its target's title, and raw HTML is an output.
UNTYPED_NODES = (nodes.literal, nodes.literal_block, nodes.raw, nodes.comment, pending_xref)
UNTRACED_MESSAGE = (
    'The number %s in "%s" is in neither the code nor the outputs of this page. Compute it with '
    "{eval}, or list it under `given` in the front matter if it is not a result."
)


class TypedNumber(NamedTuple):
    text: str
    values: frozenset[Decimal]  # with and without its unit
    context: str


def find_numbers(text: str) -> Iterator[TypedNumber]:
    for match in NUMBER.finditer(text):
        value = Decimal(re.sub("[,_]", "", match["digits"]).replace("−", "-"))
        factor = UNIT_FACTORS.get((match["unit"] or "").strip(), 1)
        context = " ".join(text[max(match.start() - 40, 0) : match.end() + 30].split())
        yield TypedNumber(match[0], frozenset({value, value * factor}), context)


def collect_values(text: str) -> set[Decimal]:
    return {value for number in find_numbers(text) for value in number.values}


def convert_tex_to_text(tex: str) -> str:
    """Remove the commands and the numeric subscripts, which are indices, from a formula."""
    tex = re.sub(r"\\[dt]?frac *(\d) *(\d)", r" \1/\2 ", tex).replace("{,}", ",")
    tex = re.sub(r"_(?:\d|\{[\d, ]+\})", "", tex).replace(r"\%", "%")
    return re.sub(r"\\[A-Za-z]+", " ", tex)


def collect_computed_values(page: NotebookNode, run: Run) -> set[Decimal]:
    """Return the numbers in the page's code, and those that a reader sees in its outputs."""
    texts = [CODE_COMMENT.sub("", source) for source in run.sources.values()]
    # A check's message is a copy of the prose, so only its condition counts.
    checks = (cell.source for cell in page.cells if is_check(cell))
    texts += (claim.condition for source in checks for claim in read_claims(source))
    texts += (_extract_text(output) for outputs in run.outputs.values() for output in outputs)
    inline_values = (value for values in run.values.values() for value in values.values())
    texts += (
        value.get("text") or convert_tex_to_text(value.get("tex", "")) for value in inline_values
    )
    return collect_values("\n".join(texts))


def _extract_text(output: dict[str, Any]) -> str:
    """Return an output's visible text. Of an explorer, that is its options and its first state.

    Its other states hold so many numbers that almost any typed one would match.
    """
    options = (control["texts"] for control in output.get("spec", {}).get("controls", []))
    return "\n".join(
        [
            output.get("text", ""),
            unescape(re.sub(r"<[^>]*>", "\n", output.get("html", ""))),
            *SVG_TEXT.findall(output.get("wide", {}).get("svg", "")),
            *(text for texts in options for text in texts),
        ]
    )


def parse_given_numbers(given: Any) -> list[TypedNumber]:
    """Parse the `given` front matter, which maps a source to a number or a list of numbers."""
    if not isinstance(given, dict):
        raise ValueError(f"`given` must map each source to its numbers; got {given!r}.")
    numbers = []
    for source, entry in given.items():
        for item in entry if isinstance(entry, list) else [entry]:
            if len(parsed := list(find_numbers(str(item)))) != 1:
                raise ValueError(f"`given: {source}` must hold only numbers; got {item!r}.")
            numbers += parsed
    return numbers


def find_typed_texts(node: nodes.Node) -> Iterator[tuple[nodes.Node, str]]:
    """Yield each run of text, formula and alt text that the author typed, outside exercises."""
    if isinstance(node, nodes.Text):
        yield node, node.astext()
    elif isinstance(node, nodes.math | nodes.math_block):
        if "output" not in node["classes"]:
            yield node, convert_tex_to_text(node.astext())
    elif isinstance(node, nodes.image):
        yield node, node.get("alt", "")
    elif isinstance(node, nodes.container) and is_cell(node):
        alt_text = node["cell_metadata"].get("mystnb", {}).get("image", {}).get("alt", "")
        yield node, alt_text
        for caption in node.findall(nodes.caption):
            yield from find_typed_texts(caption)
    elif isinstance(node, nodes.Element) and _is_typed(node):
        for child in node.children:
            for origin, text in find_typed_texts(child):
                # The nodes in a table's cells have no line numbers of their own.
                yield node if isinstance(node, nodes.table) else origin, text


def _is_typed(node: nodes.Element) -> bool:
    if isinstance(node, pending_xref) and node.get("refexplicit"):
        return True
    skipped = (*UNTYPED_NODES, exercise_enumerable_node, nodes.system_message)
    is_generated = "output" in node["classes"] or "from_source" in node  # the latter, a docstring
    return not (isinstance(node, skipped) or is_generated)


def check_typed_numbers(app: Sphinx, doctree: nodes.document, page: NotebookNode, run: Run) -> None:
    """Warn of each untraced number, and of each `given` number that the page no longer types."""
    docname = app.env.docname
    try:
        given = parse_given_numbers(page.metadata.get("given", {}))
    except ValueError as error:
        logger.warning("%s", error, location=docname)
        return
    known = collect_computed_values(page, run).union(*(number.values for number in given))
    exercises = {node["label"]: node for node in doctree.findall(exercise_enumerable_node)}
    # On another platform an output may differ, and so fail to match a number that is right.
    report = logger.warning if is_binding() else logger.info
    typed: set[Decimal] = set()
    for node, text in find_typed_texts(doctree):
        for number in find_numbers(text):
            typed |= number.values
            if not (number.values & known or number.values & _find_stated(node, exercises)):
                report(UNTRACED_MESSAGE, number.text, number.context, location=node)
    for number in given:
        if not number.values & typed:
            message = "`given` lists %s, which the page does not type. Remove it."
            logger.warning(message, number.text, location=docname)


def _find_stated(node: nodes.Node, exercises: dict[str, nodes.Element]) -> set[Decimal]:
    """Return the numbers in the exercise whose solution contains `node`, if there is one."""
    while node.parent is not None:
        node = node.parent
        if exercise := exercises.get(node.get("target_label")):
            texts = (text for child in exercise.children for _, text in find_typed_texts(child))
            return collect_values("\n".join(texts))
    return set()
