"""Cells tagged `check`: each line asserts one claim, and quotes the sentence that makes it."""

import ast
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from nbformat import NotebookNode

MIN_QUOTED_WORDS = 2
WORD = re.compile(r"[^\s·]*\w[^\s·]*")
# A fenced listing, an inline value or inline code. The text of a link's role is prose.
CODE = re.compile(r"```\w+\n.*?```|\{eval\}`[^`]+`|(?<![}`\w>])`[^`\n]+`(?!`)", re.S)
MARKUP = "*`\\"
# A blank line, a list item, a table row, a heading, or a directive's fence or option.
BLOCK_BOUNDARY = re.compile(r"\n\s*\n|\n(?= *(?:[-|#]|\d+\.) )|(?<=\n)(?::|```).*\n")
SENTENCE_BOUNDARY = re.compile(r"\n|(?<=[.?!])[\"”)]* (?![a-z])")


class Claim(NamedTuple):
    line: int
    condition: str
    quotation: str


def is_check(cell: NotebookNode) -> bool:
    return "check" in cell.metadata.get("tags", [])


def read_claims(source: str) -> list[Claim]:
    claims = []
    for line in ast.parse(source).body:
        match line:
            case ast.Assert(test=test, msg=ast.Constant(value=str(quotation))) if quotation.strip():
                claims.append(Claim(line.lineno, ast.unparse(test), quotation))
            case _:
                raise SyntaxError('A check cell holds only lines of `assert test, "sentence"`.')
    return claims


def extract_prose(page: NotebookNode, displayed: Iterable[str] = ()) -> str:
    """Return the `displayed` sentences, then the page's Markdown, captions and alt text."""
    parts = list(displayed)
    for cell in page.cells:
        options = cell.metadata.get("mystnb", {})
        parts += [
            cell.source if cell.cell_type == "markdown" else "",
            options.get("figure", {}).get("caption", ""),
            options.get("image", {}).get("alt", ""),
        ]
    return "\n\n".join(parts)


class Prose:
    """Markdown text in which to find quotations, ignoring case, markup and line breaks."""

    def __init__(self, markdown: str) -> None:
        masked = CODE.sub(lambda code: re.sub(r"[^\s*`\\]", "·", code[0]), markdown)
        blocks = [0, *(i for match in BLOCK_BOUNDARY.finditer(markdown) for i in match.span())]
        spans = [slice(*span) for span in pairwise([*blocks, len(markdown)])]
        # An index means the same character in all three texts but `source`.
        self._source, masked = (
            "\n".join(filter(None, (" ".join(text[span].split()) for span in spans)))
            for text in (markdown, masked)
        )
        self._source_indices = [i for i, char in enumerate(self._source) if char not in MARKUP]
        self._text, self._masked = _remove_markup(self._source), _remove_markup(masked)
        ends = (match.end() for match in SENTENCE_BOUNDARY.finditer(self._masked))
        self._sentence_spans = list(pairwise([0, *ends, len(self._text)]))

    def find_sentences(self, quotation: str) -> list[str]:
        """Return each whole sentence that contains `quotation`, with two words outside code.

        An ellipsis in `quotation` skips up to 300 characters.
        """
        sentences = (
            " ".join(
                self._get_source(start, end)
                for start, end in self._sentence_spans
                if start < match.end() and match.start() < end
            )
            for match in self._find_matches(quotation)
        )
        return list(dict.fromkeys(sentences))

    def _find_matches(self, quotation: str) -> Iterator[re.Match[str]]:
        pieces = (_remove_markup(piece).split() for piece in re.split(r"…|\.\.\.", quotation))
        groups = ["(" + r"\s+".join(map(re.escape, words)) + ")" for words in pieces if words]
        if not groups:
            return
        for match in re.finditer(".{0,300}?".join(groups), self._text, re.I | re.S):
            quoted = (self._masked[slice(*match.span(index + 1))] for index in range(len(groups)))
            if len(WORD.findall(" ".join(quoted))) >= MIN_QUOTED_WORDS:
                yield match

    def _get_source(self, start: int, end: int) -> str:
        """Return a span of the text with its markup, including any that precedes it."""
        first = self._source_indices[start - 1] + 1 if start else 0
        return self._source[first : self._source_indices[end - 1] + 1].strip()


def _remove_markup(text: str) -> str:
    return text.translate(dict.fromkeys(map(ord, MARKUP)))
