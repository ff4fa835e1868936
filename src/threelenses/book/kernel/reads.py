"""Note each file and folder that a page's code reads, so that a change to one runs it again."""

import os
import site
import sys
import sysconfig
from pathlib import Path
from typing import Any

from threelenses._home import HOME, PACKAGE

EVENTS = ("open", "os.listdir", "os.scandir")
# The import system opens bytecode and lists every folder on the path, as do searches for versions.
IMPORTERS = ("importlib", "_frozen_importlib", "zipimport")

_read: set[str] = set()
_made: set[str] = set()


def watch() -> None:
    sys.addaudithook(_note)


def _note(event: str, details: tuple[Any, ...]) -> None:
    if event not in EVENTS or not isinstance(details[0], str | bytes | os.PathLike):
        return
    if sys._getframe(1).f_globals.get("__name__", "").startswith(IMPORTERS):
        return
    path = os.path.abspath(os.fsdecode(details[0]))  # noqa: PTH100 (must not touch the disk)
    makes = event == "open" and details[2] & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL)
    (_made if makes and path not in _read else _read).add(path)


def files_read() -> list[str]:
    """All that was read or imported, less what the page made and what versions account for."""
    imported = (
        getattr(module, "__dict__", {}).get("__file__") for module in [*sys.modules.values()]
    )
    # As strings, because `Path.is_relative_to` takes half a second over thousands of modules.
    installed = _as_prefixes(
        sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()
    )
    # A widget reads its styles and scripts, but the site takes those straight from `assets`.
    ignored = _as_prefixes(Path.cwd(), "/proc", "/sys", "/dev", HOME / "assets")
    prefixes = _as_prefixes(*(_read - _made).union(filter(None, imported)))
    paths = (
        Path(prefix)
        for prefix in prefixes
        if not prefix.startswith(ignored)
        and (prefix.startswith(_as_prefixes(PACKAGE)) or not prefix.startswith(installed))
    )
    return sorted(str(p) for p in paths if p.is_absolute() and "__pycache__" not in p.parts)


def _as_prefixes(*paths: str | Path) -> tuple[str, ...]:
    return tuple(f"{path}{os.sep}" for path in paths)
