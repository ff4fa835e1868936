"""The format of the records in `results/`."""

import json
from pathlib import Path

from .settings import accepting, record_address

FORMAT = 3


def _has_legacy_record(book_directory: Path, docname: str) -> bool:
    """Return True if the page has a record of an earlier format."""
    try:
        record = json.loads((book_directory / record_address(docname)).read_bytes())
        return record.get("format", 1) < FORMAT
    except (OSError, ValueError, TypeError, AttributeError):
        return False  # `generated.hold` reports a record that is missing or damaged


def keeps_legacy_record(book_directory: Path, docname: str) -> bool:
    """Return True if this build holds the page to a record of an earlier format."""
    return not accepting() and _has_legacy_record(book_directory, docname)
