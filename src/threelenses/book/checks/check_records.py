"""The checks in a page's record, and a description of how they changed."""

from collections.abc import Iterator

from nbformat import NotebookNode

from .claims import Prose, extract_prose, is_check, read_claims

# Each condition maps to the sentences that it is quoted against.
CheckRecords = dict[str, list[str]]


def collect_checks(page: NotebookNode) -> CheckRecords:
    """Return the condition of each check, with every whole sentence that contains its quotation.

    A check of a computed sentence, such as an explorer's, keeps the quotation alone. The record
    holds that sentence with the explorer.
    """
    prose, checks = Prose(extract_prose(page)), CheckRecords()
    for cell in page.cells:
        for claim in read_claims(cell.source) if is_check(cell) else ():
            sentences = prose.find_sentences(claim.quotation) or [claim.quotation]
            known = checks.get(claim.condition, [])
            checks[claim.condition] = list(dict.fromkeys([*known, *sentences]))
    return checks


def describe_check_changes(recorded: CheckRecords, current: CheckRecords) -> Iterator[str]:
    """Yield the lines that report each removed, edited, reworded and added check."""
    added = [condition for condition in current if condition not in recorded]
    for condition, old_sentences in recorded.items():
        if condition in current:
            yield from _describe_rewording(condition, old_sentences, current[condition])
        elif edited := next((new for new in added if current[new] == old_sentences), None):
            added.remove(edited)
            yield from _format_change(
                "A claim's check was edited.", claim=old_sentences, was=[condition], now=[edited]
            )
        else:
            yield from _describe_rewording(condition, old_sentences, [])
    for condition in added:
        yield from _describe_rewording(condition, [], current[condition])


def _describe_rewording(condition: str, old: list[str], new: list[str]) -> Iterator[str]:
    removed = [sentence for sentence in old if sentence not in new]
    added = [sentence for sentence in new if sentence not in old]
    if removed and added:
        heading = "A checked sentence was reworded."
        yield from _format_change(heading, was=removed, now=added, check=[condition])
    elif removed:
        yield from _format_change("A claim lost its check.", claim=removed, check=[condition])
    elif added:
        yield from _format_change("A claim gained a check.", claim=added, check=[condition])


def _format_change(heading: str, **fields: list[str]) -> Iterator[str]:
    yield f"  {heading}"
    for name, texts in fields.items():
        yield from (f"    {name + ':':<6} {text}" for text in texts)
