"""The `threelenses` command."""

import argparse
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

from threelenses._home import HOME

from .folders import packaged, write_files
from .notebooks.student import as_text, for_students, is_for_students

SOURCES = (
    "_config.yml",
    "_toc.yml",
    "references.bib",
    "links.txt",
    "requirements.txt",
    "data/README.md",
    "chapters/**/*.md",
    "results/**/*.json",
    "notebooks/**/*.ipynb",
)
MOST_COPIES = 999


def notebooks(options: argparse.Namespace) -> int:
    files = packaged(HOME / "notebooks", "**/*.ipynb")
    if options.student:
        files = {
            name: as_text(for_students(json.loads(content))).encode()
            for name, content in files.items()
        }
    elif any(map(is_for_students, packaged(options.folder, *files).values())):
        sys.exit(
            f"threelenses: {options.folder} holds student notebooks, and these have solutions. "
            "Add --student, or choose another folder. Nothing was written."
        )
    if write_files(options.folder, files) and options.student:
        print("The files that were kept may still hold solutions. Use an empty folder to be sure.")
    return 0


def page_behind(name: str) -> list[str]:
    """A record or a notebook is true only of the version of the page that made it."""
    made = re.fullmatch(r"(?:results|notebooks)/(.+)\.\w+", name)
    return [f"chapters/{made[1]}.md"] if made else []


def build(options: argparse.Namespace) -> int:
    if find_spec("jupyter_book") is None:
        sys.exit(
            "threelenses: building needs the book extra. "
            'In a copy of the repository, run: pip install ".[book]"'
        )
    write_files(options.folder, packaged(HOME, *SOURCES), page_behind)
    jupyter_book = [sys.executable, "-P", "-m", "threelenses.book.jupyter_book_cli"]
    environment = os.environ | ({"THREELENSES_ACCEPT": "1"} if options.accept else {})
    return subprocess.run([*jupyter_book, "build", str(options.folder)], env=environment).returncode


def assignments(options: argparse.Namespace) -> int:
    # Imported late, as in `mark`: the other commands need none of the modelling libraries.
    from threelenses.assignments.course import write_course

    return write_course(options.folder, options.copies)


def mark(options: argparse.Namespace) -> int:
    from threelenses.assignments.marking import mark_notebooks

    return mark_notebooks(options.folder, options.notebooks)


def number_of_copies(text: str) -> int:
    if not (re.fullmatch("[0-9]{1,9}", text) and 1 <= int(text) <= MOST_COPIES):
        raise argparse.ArgumentTypeError(f"give a whole number from 1 to {MOST_COPIES}")
    return int(text)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="threelenses",
        description="The book Three Lenses. No command overwrites a file that you have changed.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(
        action: Callable[[argparse.Namespace], int],
        summary: str,
        folder: str = "created if it is missing",
    ) -> argparse.ArgumentParser:
        command = commands.add_parser(action.__name__, help=summary, description=summary)
        command.add_argument("folder", metavar="DIR", type=Path, help=folder)
        command.set_defaults(action=action)
        return command

    command = add(notebooks, "write a notebook for each executable page into DIR")
    command.add_argument("--student", action="store_true", help="leave the solutions out")

    command = add(build, "write the book's sources into DIR and build the site in DIR/_build/html")
    words = "rewrite the records, notebooks and links that your edits have outdated"
    command.add_argument("--accept", action="store_true", help=words)

    command = add(
        assignments,
        "write five assignments, different for each student, into DIR/students, "
        "and their keys into DIR/keys",
    )
    words = f"how many students, up to {MOST_COPIES} (default: 1). Raise it later to add copies"
    command.add_argument("--copies", metavar="N", type=number_of_copies, default=1, help=words)

    command = add(
        mark,
        "check the answers in students' notebooks against DIR/keys, without running their code",
        folder="the folder that `assignments` wrote",
    )
    command.add_argument("notebooks", metavar="NOTEBOOK", type=Path, nargs="+", help="as handed in")

    options = parser.parse_args(arguments)
    try:
        return options.action(options)
    except OSError as error:
        sys.exit(f"threelenses: {error}")
