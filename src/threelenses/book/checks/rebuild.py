"""Read and write again only the pages that need it, without ever forgetting a failure.

A page is left alone only while it has a stamp: the digests of its files after a build that passed.
"""

import json
import sys
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import ENV_PICKLE_FILENAME, Sphinx
from sphinx.environment import BuildEnvironment

from threelenses._home import HOME, PACKAGE

from ..facts import facts_of
from ..notebooks.export import notebook_address
from ..site.launch import find_repository
from . import references
from .digests import Digests, digest_of, digests
from .distributions import are_installed, find_distributions
from .generated import is_binding
from .runs import RunCache
from .settings import accepting, chosen_page, record_address


def setup(app: Sphinx) -> None:
    references.setup(app)
    rebuild = Rebuild(app)
    app.connect("config-inited", rebuild.begin, priority=900)
    app.connect("env-get-outdated", rebuild.pages_to_read)
    app.connect("env-before-read-docs", rebuild.forget, priority=100)
    app.connect("env-get-updated", rebuild.pages_to_write, priority=950)
    app.connect("doctree-resolved", rebuild.note_written)
    app.connect("build-finished", rebuild.finish, priority=999)


class Rebuild:
    def __init__(self, app: Sphinx) -> None:
        self.book, self.path = Path(app.srcdir), Path(app.doctreedir, "stamps.json")
        self.tools = ""
        self.distributions: list[str] = []
        self.stamps: dict[str, Digests] = {}
        self.targets: dict[str, str] = {}
        self.touched: set[str] = set()
        self.targets_moved = False

    def begin(self, app: Sphinx, config: Any) -> None:
        shared = [
            *PACKAGE.glob("_*.py"),
            *(PACKAGE / "book").rglob("*.py"),
            *(HOME / "assets" / "theme").rglob("*"),
            HOME / "_config.yml",
            *(self.book / name for name in ("_config.yml", "_toc.yml", *config.bibtex_bibfiles)),
        ]
        repository = find_repository(self.book, config.book_repository)
        self.tools = digest_of([sys.version, repository, digests(shared, self.book)])
        saved = json.loads(self.path.read_bytes()) if self.path.exists() else {}
        # Gone until this build ends, so that an interrupted one is not trusted.
        self.path.unlink(missing_ok=True)
        if saved.get("tools") == self.tools and are_installed(saved["distributions"]):
            self.distributions = saved["distributions"]
            self.stamps, self.targets = saved["stamps"], saved["targets"]
        else:
            Path(app.doctreedir, ENV_PICKLE_FILENAME).unlink(missing_ok=True)

    def pages_to_read(self, app: Sphinx, env: BuildEnvironment, *_: set[str]) -> set[str]:
        if page := chosen_page():
            return {page}
        # On another platform a page can pass with differences that there are to accept.
        if accepting() and not is_binding():
            return env.found_docs
        runs = RunCache(app)
        return {
            page
            for page in env.found_docs
            if self.stamps.get(page) != self._stamp(app, page)
            or (notebook_address(app, page) and not runs.is_current(page))
            or not all(Path(app.outdir, file).exists() for file in facts_of(env, page).files)
        }

    def forget(self, app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
        """All at once, so that a label that moves between two pages is never on both."""
        self.touched.update(docnames)
        for page in docnames:
            app.emit("env-purge-doc", env, page)
            env.clear_doc(page)

    def pages_to_write(self, app: Sphinx, env: BuildEnvironment) -> list[str]:
        before, self.targets = self.targets, references.targets(env)
        moved = {name for name, _ in before.items() ^ self.targets.items()}
        self.targets_moved = bool(moved)
        return references.pointing_to(env, moved)

    def note_written(self, app: Sphinx, doctree: nodes.document, docname: str) -> None:
        self.touched.add(docname)

    def finish(self, app: Sphinx, exception: Exception | None) -> None:
        # Be as strict under plain `jupyter-book build .` as under `-W --keep-going`.
        if app._warncount:
            app.statuscode = 1
        passed = not (app.statuscode or chosen_page()) and app.builder.name == "html"
        if exception:
            return
        # Sphinx reports a fault between two pages, such as a shared label, only if it reads both.
        if self.targets_moved and not passed:
            self.stamps = {}
        stamps = {page: stamp for page, stamp in self.stamps.items() if page not in self.touched}
        if passed:
            stamps |= {page: self._stamp(app, page) for page in self.touched}
        saved: dict[str, Any] = {"tools": self.tools, "stamps": stamps, "targets": self.targets}
        saved["distributions"] = sorted({*self.distributions, *find_distributions(sys.modules)})
        draft = self.path.with_suffix(".draft")
        draft.write_text(json.dumps(saved), encoding="utf-8")
        draft.replace(self.path)

    def _stamp(self, app: Sphinx, page: str) -> Digests:
        names = [app.env.doc2path(page), *app.env.dependencies.get(page, ())]
        if notebook := notebook_address(app, page):
            names += [notebook, record_address(page)]
        return digests((self.book / name for name in names), self.book)
