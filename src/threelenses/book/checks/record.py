"""Compare what a page shows with `results/`, the record of when its text was last checked."""

import json
import re
from typing import Any, NamedTuple

from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.util import logging

from . import generated, legacy_formats
from .check_records import collect_checks, describe_check_changes
from .comparison import ABSENT, NOISE, Tolerance, differences
from .panel_styles import summarize_styles
from .record_format import FORMAT
from .runs import Run
from .settings import accepting, record_address

logger = logging.getLogger(__name__)

WIDEST_TOLERANCE = 0.5  # under 1, a relative tolerance cannot hide a change of sign
TINY_NUMBER = re.compile(r"[-−]?(?<![\w.])(?:\d(?:\.\d+)?e[-−]\d+|0\.0{5,}[1-9]\d*)\b")


class Entry(NamedTuple):
    data: Any
    tolerance: Tolerance = Tolerance()


def shown_by(run: Run, page: NotebookNode, *, legacy: bool = False) -> dict[str, Entry]:
    """Return all that the page computed, under names that survive edits elsewhere.

    With `legacy`, return only what a record of format 2 holds.
    """
    entries: dict[str, Entry] = {}

    def add(name: str, entry: Entry, text: str) -> None:
        names = (name if n == 1 else f"{name} ({n})" for n in range(1, len(entries) + 2))
        name = next(each for each in names if each not in entries)
        entries[name] = entry
        # A number below the noise floor is no noise once it is spelt out, as a p-value is.
        if tiny := TINY_NUMBER.findall(text):
            entries[f"tiny numbers in {name}"] = Entry(tiny)

    for index in range(-1, len(page.cells)):
        for output in run.outputs.get(str(index), []):
            cell = page.cells[index]
            stated = cell.metadata.get("record", {})
            figure = cell.metadata.get("mystnb", {}).get("figure", {})
            name = stated.get("name") or output.get("name") or figure.get("name")
            tolerance = Tolerance(
                stated.get("tolerance", Tolerance().relative),
                NOISE * min(output.get("scale", 1), 1),
            )
            lines = output.get("spec", {}).get("lines", [])
            name = f"{output['kind']}: {name or cell.source.splitlines()[0][:60]}"
            data = output.get("format_2_data", output.get("data")) if legacy else output.get("data")
            text = " ".join([output.get("text", ""), output.get("html", ""), *lines])
            add(name, Entry(data, tolerance), text)
            if output.get("is_panel") and not legacy:
                add(f"styles of {name}", Entry(summarize_styles(output)), "")
        for text, value in run.values.get(str(index), {}).items():
            add(f"value: {text}", Entry(value["value"]), value.get("text", ""))
    return entries


def is_well_stated(stated: Any, outputs: list[dict[str, Any]]) -> bool:
    """Whether a cell's `record` option gives one table or figure a name and a fair tolerance."""
    match stated, outputs:
        case {"name": str(), "tolerance": float(tolerance)}, [{"kind": "table" | "figure"}]:
            return 0 < tolerance <= WIDEST_TOLERANCE
    return False


def check(app: Sphinx, docname: str, run: Run, page: NotebookNode) -> None:
    for index, cell in enumerate(page.cells):
        stated = cell.metadata.get("record")
        if stated is not None and not is_well_stated(stated, run.outputs.get(str(index), [])):
            logger.warning(
                "`record` needs a name and a relative tolerance of at most %s, "
                "in a cell that shows one table or figure and nothing else.",
                WIDEST_TOLERANCE,
                location=(docname, page.metadata.source_map[index] + 1),
            )
            return
    entries, checks = shown_by(run, page), collect_checks(page)

    def compare(recorded: dict[str, Any]) -> generated.Change | None:
        recorded_format, recorded_checks = recorded.pop("format", 1), recorded.pop("checks", {})
        if recorded_format == FORMAT:
            check_lines = list(describe_check_changes(recorded_checks, checks))
            lines = [*_describe_differences(recorded, entries), *check_lines]
        elif recorded_format in (1, 2):
            check_lines = []
            legacy_entries = shown_by(run, page, legacy=True)
            lines = _describe_differences(recorded, legacy_entries, recorded_format)
            lines += [f"  format: was {recorded_format}, is now {FORMAT}"] * accepting()
        else:
            raise ValueError(f"format must be from 1 to {FORMAT}; got {recorded_format!r}")
        return generated.Change("\n".join(lines), computed=not check_lines) if lines else None

    content = {"format": FORMAT, **_get_data(entries), "checks": checks}
    text = _as_json(content) + "\n"
    generated.hold(app, docname, "record", record_address(docname), text, compare)


def _get_data(entries: dict[str, Entry]) -> dict[str, Any]:
    return {name: entry.data for name, entry in entries.items()}


def _describe_differences(
    recorded: dict[str, Any], entries: dict[str, Entry], record_format: int = FORMAT
) -> list[str]:
    """Return one line for each entry that differs, so that one large figure hides no other."""
    old, new = recorded, _get_data(entries)
    if record_format == 1:
        old, new = map(legacy_formats.reduce_to_format_1, (old, new))
    lines = []
    for name in old | new:
        tolerance = entries.get(name, Entry(None)).tolerance
        moved = list(differences(old.get(name, ABSENT), new.get(name, ABSENT), tolerance, name))
        more = f" (and {len(moved) - 1:,} more there)" if len(moved) > 1 else ""
        lines += [f"  {first}{more}" for first in moved[:1]]
    return lines


def _as_json(value: Any, depth: int = 0) -> str:
    """Return JSON with one line for each artist, state or check, which is readable as a diff."""
    if not isinstance(value, dict) or not value or depth > 2 or "sentence" in value:
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    indent = "\n" + " " * depth
    items = (
        f"{indent} {_as_json(key)}: {_as_json(item, depth + 1)}" for key, item in value.items()
    )
    return f"{{{','.join(items)}{indent}}}"
