"""Summarise how explorers and panels are drawn: their marks' colours, line styles and labels.

The summary is read from the HTML, so it covers every kind of panel. Positions are left out,
because they follow from the recorded values.
"""

import re
from collections import defaultdict
from typing import Any

from .digests import digest_of

ELEMENT = re.compile(r"<(\w+)([^>]*)>([^<]*)")
STYLE_ATTRIBUTE = re.compile(r'\b(class|fill|opacity|stroke[\w-]*)="([^"]*)"')
LITERAL_COLOR = re.compile(r"#[0-9a-f]{6}\b")
NUMBER = re.compile(r"[+−-]?\$?\d[\d.,]*")


def summarize_styles(output: dict[str, Any]) -> dict[str, str]:
    """Map each style in a panel or explorer to the count and digest of its occurrences.

    An occurrence is a state's index, the element's index in that state, and its words.
    """
    lines = output["spec"]["lines"] if "spec" in output else [output["html"]]
    states = output["spec"]["states"] if "spec" in output else [[0]]
    elements_by_line = [_parse_elements(line) for line in lines]
    occurrences = defaultdict(list)
    for state_index, line_indices in enumerate(states):
        elements = (element for index in line_indices for element in elements_by_line[index])
        for element_index, (style, words) in enumerate(elements):
            occurrences[style].append((state_index, element_index, words))
    return {
        style: f"{len(uses)} uses ({digest_of(uses)[:8]})"
        for style, uses in sorted(occurrences.items())
    }


def _parse_elements(html: str) -> list[tuple[str, str]]:
    """Return the style and the words of each element that has either."""
    elements = []
    for tag, attributes, text in ELEMENT.findall(html):
        properties = [
            value if name == "class" else f"{name}={value}"
            for name, value in STYLE_ATTRIBUTE.findall(attributes)
        ]
        properties += LITERAL_COLOR.findall(attributes)
        words = NUMBER.sub("", text).strip()
        if properties or words:
            elements.append((" ".join([tag, *properties]), words))
    return elements
