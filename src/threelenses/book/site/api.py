"""The `{api}` directive: a public name's signature and docstring, read from its source.

The source is parsed and not imported, which spares every build the import of scikit-learn.
"""

import ast
import re
from pathlib import Path
from textwrap import indent

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from threelenses import _HOMES
from threelenses._home import PACKAGE

from .model_table import ModelTable

Definition = ast.FunctionDef | ast.ClassDef
HOMES = _HOMES | {"Result": "methods.result"}  # which every result inherits from


def setup(app: Sphinx) -> None:
    app.add_directive("api", Api)
    app.add_directive("model-table", ModelTable)


def home_of(name: str) -> Path:
    return PACKAGE.joinpath(*HOMES[name].split(".")).with_suffix(".py")


def find(name: str) -> Definition:
    """The last definition of the name, since any before it are only overloads."""
    definitions = reversed(ast.parse(home_of(name).read_bytes()).body)
    return next(d for d in definitions if isinstance(d, Definition) and d.name == name)


def call(function: ast.FunctionDef) -> str:
    """How the function is called, without annotations or `self`. A property is only its name."""
    if any("property" in ast.unparse(decorator) for decorator in function.decorator_list):
        return function.name
    function.args.args = [each for each in function.args.args if each.arg != "self"]
    for argument in ast.walk(function.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return f"{function.name}({ast.unparse(function.args)})"


def _listed_in(docstring: str) -> list[str]:
    """The attributes that a class's own docstring describes, in items like "- `a`, `b`: …"."""
    return re.findall(r"\w+", " ".join(re.findall(r"^- (`.*?`):", docstring, re.M)))


def _fields(definition: ast.ClassDef) -> str:
    return ", ".join(
        f"{ast.unparse(field.target)}={ast.unparse(field.value)}"
        for field in definition.body
        if isinstance(field, ast.AnnAssign) and field.value
    )


def heading(definition: Definition) -> str:
    """What a user types. Results are only returned, so they show no arguments."""
    if isinstance(definition, ast.FunctionDef):
        return f"tl.{call(definition)}"
    if definition.name not in _HOMES:
        return definition.name
    arguments = "" if definition.bases else f"(*, {_fields(definition)})"
    return f"tl.{definition.name}{arguments}"


def description(definition: Definition) -> str:
    """Its docstring as Markdown, and for a class those of its public members."""
    words = ast.get_docstring(definition) or ""
    if isinstance(definition, ast.FunctionDef):
        return words
    described = _listed_in(words)
    for member in definition.body:
        if (
            isinstance(member, ast.FunctionDef)
            and not (member.name.startswith("_") or member.name in described)
            and (own := ast.get_docstring(member))
        ):
            words += f"\n\n`.{call(member)}`\n: {indent(own, '  ').lstrip()}"
    return words


class Api(SphinxDirective):
    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        (name,) = self.arguments
        if name not in HOMES:
            raise self.error(f"threelenses has no public name {name!r}.")
        self.env.note_dependency(str(home_of(name)))
        definition = find(name)
        code = nodes.literal(text=heading(definition))
        signature = nodes.paragraph("", "", code, classes=["signature"])
        body = self.parse_text_to_nodes(description(definition))
        for node in body:
            node["from_source"] = True  # type: ignore[index]
        return [signature, *body]
