"""Paths and helpers that several folders of tests share."""

import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

from bs4 import BeautifulSoup

ROOT = Path(__file__).resolve().parents[2]
SITE = ROOT / "_build" / "html"
BIN = Path(sys.executable).parent
PAGES = sorted(
    path.relative_to(ROOT / "chapters").with_suffix("").as_posix()
    for path in ROOT.glob("chapters/**/*.md")
)
EXECUTABLE = [
    page
    for page in PAGES
    if (ROOT / "chapters" / f"{page}.md").read_text("utf-8").startswith("---\nfile_format")
]
LESSONS = [page for page in EXECUTABLE if page not in ("api", "troubleshooting")]


def parse_html(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


_parse_html_cached = cache(parse_html)


def built(page, site=SITE):
    """Return the parsed HTML of `page`.

    Pages of `SITE` are parsed once and shared between tests, so do not modify them. Any other
    `site` is read on every call, because tests rebuild it.
    """
    parse = _parse_html_cached if site == SITE else parse_html
    return parse(site / "chapters" / f"{page}.html")


def run(*command, cwd=ROOT, check=False, **environment):
    """Run a command with none of the book's settings inherited. `.stdout` has both streams."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("THREELENSES_", "GITHUB_", "PYTHONPATH", "MAKE", "MFLAGS"))
    }
    result = subprocess.run(
        [str(part) for part in command],
        cwd=cwd,
        env=inherited | {name: str(value) for name, value in environment.items()},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=1800,  # so that a hang fails one test, with its output
    )
    result.stdout = re.sub(r"\x1b\[[\d;]*m", "", result.stdout)
    assert not (check and result.returncode), result.stdout[-6000:]
    return result
