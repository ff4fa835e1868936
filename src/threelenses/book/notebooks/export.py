"""Serve each page's notebook, and hold the committed copy to it."""

import difflib
import json
import posixpath
import re
from itertools import zip_longest
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from ..checks import generated, legacy_formats
from ..checks.comparison import ABSENT, Tolerance, differences
from ..checks.runs import RunCache
from ..checks.settings import chosen_page, record_address, short_name
from ..facts import facts_of
from .cells import NotebookWriter
from .markdown import ANY_VALUE, Markdown
from .student import as_text

logger = logging.getLogger(__name__)

MAX_REPORTED_EDITS = 30


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", note_notebook, priority=900)
    app.connect("doctree-resolved", export, priority=600)
    app.connect("env-updated", check_orphans)


def notebook_address(app: Sphinx, docname: str) -> str | None:
    """Where a page's notebook is, in the repository and in the site alike."""
    executable = "kernelspec" in app.env.metadata.get(docname, {})
    return f"notebooks/{short_name(docname)}.ipynb" if executable else None


def note_notebook(app: Sphinx, doctree: nodes.document) -> None:
    if address := notebook_address(app, app.env.docname):
        facts_of(app.env).files.add(address)


def export(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    address = notebook_address(app, docname)
    if not address or app.builder.name != "html" or chosen_page() not in (None, docname):
        return
    run = RunCache(app).load(docname)
    if not (run and run.complete):
        return

    def sibling_notebook(uri: str) -> str | None:
        page = uri.partition("#")[0].removesuffix(".html")
        target = posixpath.normpath(posixpath.join(posixpath.dirname(docname), page))
        return f"{page}.ipynb" if page and notebook_address(app, target) else None

    def written(*, values: bool) -> dict[str, Any]:
        numbers = app.env.toc_fignumbers.get(docname, {})
        return NotebookWriter(run, numbers, Markdown(sibling_notebook, values)).write(doctree)

    try:
        text = as_text(written(values=True))
    except (NotImplementedError, KeyError, StopIteration) as error:
        logger.warning("The notebook could not be written: %r", error, location=docname)
        return
    served = Path(app.outdir, address)
    served.parent.mkdir(parents=True, exist_ok=True)
    served.write_text(text, encoding="utf-8", newline="\n")

    def compare(committed: Any) -> generated.Change | None:
        is_first_format = "threelenses" not in committed["metadata"]

        def comparable(notebook: Any) -> Any:
            return legacy_formats.comparable_notebook(notebook) if is_first_format else notebook

        old, new = comparable(committed), comparable(json.loads(text))
        if first := next(differences(old, new, Tolerance(), "notebook"), None):
            template = comparable(written(values=False))
            summary = "\n".join(f"  {line}" for line in _describe_edits(old, new) or [first])
            return generated.Change(summary, _same_but_for_values(old, template))
        return None

    generated.hold(app, docname, "notebook", address, text, compare)


def _describe_edits(old: Any, new: Any) -> list[str]:
    """Return a line for each paragraph or line of code that differs between two notebooks."""
    old_lines, new_lines = (
        [line for cell in notebook["cells"] for line in "".join(cell["source"]).splitlines()]
        for notebook in (old, new)
    )
    matcher = difflib.SequenceMatcher(None, old_lines, new_lines)
    edits = [
        edit
        for _, old_start, old_end, new_start, new_end in matcher.get_opcodes()
        for pair in zip_longest(
            filter(None, old_lines[old_start:old_end]),
            filter(None, new_lines[new_start:new_end]),
            fillvalue=ABSENT,
        )
        for edit in differences(*pair, Tolerance(), "notebook")
    ]
    if len(edits) > MAX_REPORTED_EDITS:
        edits[MAX_REPORTED_EDITS:] = [f"and {len(edits) - MAX_REPORTED_EDITS:,} more lines"]
    return edits


def _same_but_for_values(notebook: Any, template: Any) -> bool:
    def typed(book: Any) -> str:
        return "\n\n".join("".join(cell["source"]) for cell in book["cells"])

    pattern = "[^\n]*?".join(map(re.escape, typed(template).split(ANY_VALUE)))
    return re.fullmatch(pattern, typed(notebook)) is not None


def check_orphans(app: Sphinx, env: BuildEnvironment) -> None:
    if chosen_page():
        return
    notebooks = {
        page: address for page in env.found_docs if (address := notebook_address(app, page))
    }
    generated.check_orphans(app, "notebook", "notebooks/**/*.ipynb", notebooks.values())
    generated.check_orphans(app, "record", "results/**/*.json", map(record_address, notebooks))
