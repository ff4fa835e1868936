"""A page's last run, kept until something that it depends on changes."""

import json
import os
import sys
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from threelenses._home import HOME, PACKAGE

from ..execution.environment import CAP_VARIABLES
from .digests import digest, digest_of, digests, portable
from .distributions import are_installed, find_distributions
from .record_format import keeps_legacy_record
from .settings import record_address

RUNNER = [
    *(PACKAGE / "book" / "checks" / name for name in ("running.py", "claims.py", "runs.py")),
    *(PACKAGE / "book" / "execution").glob("*.py"),
]


@dataclass
class Run:
    """Cells are keyed by their place in the page; inline values by the code cell before them."""

    outputs: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    values: dict[str, dict[str, dict[str, Any]]] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    problems: list[tuple[int, str]] = field(default_factory=list)
    complete: bool = False
    files: list[str] = field(default_factory=list)
    modules: list[str] = field(default_factory=list)
    seconds: float = 0
    megabytes: float | None = None


class RunCache:
    def __init__(self, app: Sphinx) -> None:
        self.book = Path(app.srcdir)
        self.folder = Path(app.outdir).parent / "runs"
        # Pages share most of their inputs.
        self._digest = cache(lambda name: digest(self.book / name))

    def load(self, docname: str) -> Run | None:
        fields = self._read(docname, "run")
        return Run(**fields) if fields and fields.keys() == vars(Run()).keys() else None

    def is_current(self, docname: str) -> bool:
        inputs = self._read(docname, "inputs") or {}
        return (
            inputs.get("environment") == self._environment
            and inputs.get("legacy") == keeps_legacy_record(self.book, docname)
            and are_installed(inputs["distributions"])
            and self._path(docname, "run").exists()
            and all(self._digest(name) == before for name, before in inputs["files"].items())
        )

    def save(self, docname: str, run: Run, started: float) -> None:
        self._path(docname, "inputs").unlink(missing_ok=True)
        self._write(docname, "run", vars(run))
        paths = [*map(Path, run.files), *RUNNER]
        files = digests(paths, self.book)
        edited_meanwhile = any(path.is_file() and path.stat().st_mtime > started for path in paths)
        # A run with a problem is never current: its cause may have been a passing one.
        if not (run.problems or edited_meanwhile):
            inputs = {"files": files, "distributions": find_distributions(run.modules)}
            legacy = keeps_legacy_record(self.book, docname)
            settings = {"environment": self._environment, "legacy": legacy}
            self._write(docname, "inputs", inputs | settings)

    def note_record(self, docname: str) -> None:
        """A record that arrives from elsewhere runs the page again. One made here does not."""
        if inputs := self._read(docname, "inputs"):
            inputs["files"] |= digests([self.book / record_address(docname)], self.book)
            self._write(docname, "inputs", inputs)

    @cached_property
    def _environment(self) -> str:
        # Compiled libraries open files unseen, so every page depends on all of the data.
        data = {path for folder in (HOME, self.book) for path in (folder / "data").rglob("*")}
        files = [path for path in data if path.is_file() and path.suffix != ".md"]
        shared = digests([*files, self.book / "requirements.txt"], self.book)
        caps = [os.environ.get(name) for name in CAP_VARIABLES]
        return digest_of([sys.version, caps, portable(PACKAGE, self.book), shared])

    def _path(self, docname: str, part: str) -> Path:
        return self.folder / f"{docname}.{part}.json"

    def _read(self, docname: str, part: str) -> Any:
        path = self._path(docname, part)
        return json.loads(path.read_bytes()) if path.exists() else None

    def _write(self, docname: str, part: str, value: Any) -> None:
        path = self._path(docname, part)
        path.parent.mkdir(parents=True, exist_ok=True)
        # Renamed into place, so that an interrupted build leaves no half-written file.
        draft = path.with_suffix(".draft")
        draft.write_text(json.dumps(value), encoding="utf-8")
        draft.replace(path)
