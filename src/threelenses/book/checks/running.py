"""Run one page in a fresh kernel, on one thread, with its inline values and its checks."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from myst_nb.core.read import is_myst_markdown_notebook, read_myst_markdown_notebook
from myst_nb.core.render import strip_ansi
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode, v4
from sphinx.environment import BuildEnvironment

from ..execution.kernels import start_kernel
from .claims import Prose, extract_prose, is_check, read_claims
from .runs import Run

MIME = "application/vnd.threelenses+json"
KERNEL = "__import__('importlib').import_module('threelenses.book.kernel')"


def is_executable(env: BuildEnvironment, docname: str) -> bool:
    """Whether the page's front matter says that it is a notebook."""
    return is_myst_markdown_notebook(Path(env.doc2path(docname)).read_text(encoding="utf-8-sig"))


def read_page(env: BuildEnvironment, docname: str) -> NotebookNode:
    path = Path(env.doc2path(docname))
    text = path.read_text(encoding="utf-8-sig")
    config = env.myst_config  # type: ignore[attr-defined]
    return read_myst_markdown_notebook(text, config, add_source_map=True, path=path)


def run_page(page: NotebookNode, *, legacy: bool = False) -> Run:
    """Execute `page`. With `legacy`, lay out its figures as for a record of format 1 or 2."""
    with start_kernel() as client:
        return _Runner(client, page).run_all(legacy)


class _Runner:
    def __init__(self, client: NotebookClient, page: NotebookNode) -> None:
        self.client, self.page = client, page
        self.run, self.line, self.last_code = Run(), 1, "-1"
        self.quotations: list[tuple[int, str]] = []

    def run_all(self, legacy: bool) -> Run:
        try:
            self._execute(f"{KERNEL}.start(rasterize_figures={legacy})")
            # What libraries say as they load is about the machine, and not about the page.
            self.run.problems.clear()
            for index, cell in enumerate(self.page.cells):
                self.line = self.page.metadata.source_map[index] + 1
                if cell.cell_type == "code":
                    self.last_code = str(index)
                    (self._check if is_check(cell) else self._cell)(cell)
                else:
                    self._evaluate(cell.source)
            self._find_quotations()
            vars(self.run).update(self._call("finish()"), complete=True)
        except CellExecutionError as error:
            trace = strip_ansi(error.traceback).strip()
            self._problem(f"This raised {error.ename}: {error.evalue}\n{trace}")
        except (CellTimeoutError, DeadKernelError, SyntaxError) as error:
            self._problem(f"This did not run. {type(error).__name__}: {error}")
        return self.run

    def _cell(self, cell: NotebookNode) -> None:
        shown: list[dict[str, Any]] = []
        for output in self._execute(cell.source):
            if output.output_type != "stream":
                shown.append(output.data.get(MIME) or {"kind": "repr", "text": "raw display"})
            elif output.name == "stdout":
                joins = shown and shown[-1]["kind"] == "print"
                text = (shown.pop()["text"] if joins else "") + output.text
                shown.append({"kind": "print", "text": text, "data": text.splitlines()})
        self.run.outputs[self.last_code], self.run.sources[self.last_code] = shown, cell.source
        self._evaluate(cell.metadata.get("mystnb", {}).get("figure", {}).get("caption", ""))

    def _check(self, cell: NotebookNode) -> None:
        claims = read_claims(cell.source)
        report = self._call(f"report_verdicts({[claim.condition for claim in claims]!r})")
        for claim, verdict in zip(claims, report["verdicts"], strict=True):
            if "refused" in verdict:
                self._problem(f'This check cannot fail: {verdict["refused"]} ("{claim.quotation}")')
            elif not verdict["holds"]:
                self._problem(f'This claim is false: "{claim.quotation}" ({claim.condition})')
            self.quotations.append((self.line, claim.quotation))

    def _find_quotations(self) -> None:
        displayed = (
            sentence
            for outputs in self.run.outputs.values()
            for output in outputs
            if output["kind"] in ("explorer", "question", "markdown")
            for sentence in _texts_in(output["data"])
        )
        prose = Prose(extract_prose(self.page, dict.fromkeys(displayed)))
        for line, sentence in self.quotations:
            if not prose.find_sentences(sentence):
                self.line = line
                self._problem(
                    f'A check quotes words that are not on the page: "{sentence}". '
                    "Quote two or more words of its prose."
                )

    def _evaluate(self, prose: str) -> None:
        if roles := [" ".join(role.split()) for role in re.findall(r"\{eval\}`([^`]+)`", prose)]:
            report = self._call(f"report_values({roles!r})")
            self.run.values.setdefault(self.last_code, {}).update(report["values"])

    def _call(self, call: str) -> dict[str, Any]:
        # The answer comes last, after anything that the evaluated code displayed.
        outputs = reversed(self._execute(f"{KERNEL}.{call}"))
        return next(output.data[MIME] for output in outputs if "data" in output)

    def _execute(self, source: str) -> list[NotebookNode]:
        cell = v4.new_code_cell(source)
        self.client.nb.cells = [cell]
        self.client.execute_cell(cell, 0, store_history=not source.startswith(KERNEL))
        for output in cell.outputs:
            if output.get("name") == "stderr":
                self._problem(f"A stray warning was printed:\n{output.text.strip()}")
            elif output.output_type == "error":
                self._problem(f"An output could not be shown. {output.ename}: {output.evalue}")
        return [output for output in cell.outputs if output.output_type != "error"]

    def _problem(self, message: str) -> None:
        self.run.problems.append((self.line, message))


def _texts_in(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for part in data.values() if isinstance(data, dict) else data:
            yield from _texts_in(part)
