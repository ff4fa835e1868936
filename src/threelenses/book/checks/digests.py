"""Tell by content, and never by date, whether files have changed."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Digests = dict[str, str | None]


def digest(path: Path) -> str | None:
    """Of a file's bytes or a folder's names. A path that leads nowhere has none."""
    if path.is_dir():
        return digest_of(sorted(child.name for child in path.iterdir()))
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None


def digest_of(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()


def portable(path: Path, folder: Path) -> str:
    """A path as seen from the book's folder, so that the folder can be moved with its build."""
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()


def digests(paths: Iterable[Path], folder: Path) -> Digests:
    return {portable(path, folder): digest(path) for path in sorted(paths)}
