"""Identify the installed distributions that provide a set of imported modules.

A distribution is named by its metadata directory, such as `numpy-2.6.0.dist-info`, which includes
its version. Installing a distribution that nothing imported therefore invalidates no cache.
"""

import re
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

TOP_LEVEL_NAME = re.compile(r"^\w+", re.M)


def find_distributions(module_names: Iterable[str]) -> list[str]:
    """Return the distributions that provide any of `module_names`, or do not list their files."""
    top_level_names = {name.partition(".")[0] for name in module_names}
    return sorted(
        name
        for name, directory in _list_metadata_directories().items()
        if (provided := _read_top_level_names(directory)) is None or provided & top_level_names
    )


def are_installed(distributions: Iterable[str]) -> bool:
    return _list_metadata_directories().keys() >= set(distributions)


@cache
def _list_metadata_directories() -> dict[str, Path]:
    return {path.name: path for entry in sys.path for path in Path(entry).glob("*.*-info")}


@cache
def _read_top_level_names(directory: Path) -> set[str] | None:
    # `importlib.metadata.packages_distributions` checks every file on disk, which takes seconds.
    record = directory / "RECORD"
    return set(TOP_LEVEL_NAME.findall(record.read_text("utf-8"))) if record.is_file() else None
