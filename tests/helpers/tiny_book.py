"""A two-page book with the real configuration, for tests to edit and build."""

import compileall
import io
import os
import re
import shutil
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest.mock import patch

from helpers.support import BIN, ROOT, run

FRONT = "---\nfile_format: mystnb\nkernelspec: {name: python3}\n---\n\n"
PAGES = {
    "index": "# A tiny book\n\nSee {ref}`ages`.\n",
    "sums": FRONT + "# Sums\n\nTwo and two make {eval}`2 + 2`.\n",
    "ages": FRONT.replace("\n---", "\ngiven: {Year of the study: 2015}\n---")
    + """(ages)=
# Ages

```{code-cell}
from threelenses import figures as draw
from threelenses.datasets import heart

age = heart.load().age
print(len(age))
```

The mean age is {eval}`age.mean():.1f`, or $\\bar{x}$ for short {cite:p}`chicco2020`.
Most patients are over fifty. They were seen in 2015.

```{code-cell}
:tags: [check]
assert age.median() > 50, "Most patients are over fifty"
```

```{code-cell}
---
mystnb:
  figure: {name: fig-ages, caption: Three ages.}
  image: {alt: Three bars.}
---
draw.bars(age.head(3) * 1, xlabel="Years")
```
""",
}

_subset_fonts = {}  # shared between books, because subsetting takes seconds


@dataclass
class BuildResult:
    returncode: int
    stdout: str  # and stderr

    @property
    def ran(self):
        return set(re.findall(r"^ran chapters/(\S+)", self.stdout, re.M))

    @property
    def read(self):
        return set(re.findall(r"reading sources.*\] chapters/(\S+)", self.stdout))

    @property
    def written(self):
        return set(re.findall(r"writing output.*\] chapters/(\w+)", self.stdout))


class TinyBook:
    """An author's book, built in the tests' process by the real package."""

    def __init__(self, directory):
        self.directory = directory
        self.site = directory / "_build" / "html"

    @classmethod
    def create(cls, directory, pages=PAGES):
        book = cls.write(directory, pages)
        book.build(check=True, THREELENSES_ACCEPT=1)
        return book

    @classmethod
    def write(cls, directory, pages):
        (directory / "chapters").mkdir(parents=True)
        for name in ("_config.yml", "references.bib", "requirements.txt"):
            shutil.copy(ROOT / name, directory)
        pages = pages | {"bibliography": "# Bibliography\n\n```{bibliography}\n```\n"}
        for name, text in pages.items():
            (directory / "chapters" / f"{name}.md").write_text(text, "utf-8")
        chapters = "".join(f"  - file: chapters/{name}\n" for name in pages if name != "index")
        toc = f"format: jb-book\nroot: chapters/index\nchapters:\n{chapters}"
        (directory / "_toc.yml").write_text(toc)
        return cls(directory)

    def copy_to(self, directory):
        return type(self)(shutil.copytree(self.directory, directory))

    def edit(self, path, old, new):
        text = (self.directory / path).read_bytes()
        assert old.encode() in text
        (self.directory / path).write_bytes(text.replace(old.encode(), new.encode(), 1))

    def add_stored_page(self, fixture_name):
        """Add an author's page, with the record, notebook and links that a release wrote."""
        stored = ROOT / "tests" / "fixtures" / fixture_name
        for name in ("chapters", "results", "notebooks"):
            shutil.copytree(stored / name, self.directory / name, dirs_exist_ok=True)
        (page,) = stored.glob("chapters/*.md")
        with (self.directory / "_toc.yml").open("a") as toc:
            toc.write(f"  - file: chapters/{page.stem}\n")
        with (self.directory / "links.txt").open("a") as links:
            lines = (stored / "links.txt").read_text().splitlines(keepends=True)
            links.writelines(line for line in lines if "/my-" in line)

    def build(self, *, check=False, **variables):
        """Build with `variables` in the environment. With `check`, the build must pass."""
        static = self.site / "_static"
        static.mkdir(parents=True, exist_ok=True)
        for name, content in _subset_fonts.items():
            (static / name).write_bytes(content)
        result = self._run_build({name: str(value) for name, value in variables.items()})
        _subset_fonts.update({path.name: path.read_bytes() for path in static.glob("*.woff2")})
        assert not (check and result.returncode), result.stdout[-6000:]
        return result

    def _run_build(self, variables):
        from jupyter_book.sphinx import build_sphinx  # slow to import

        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("THREELENSES_", "GITHUB_"))
        }
        with (
            patch.dict(os.environ, inherited | variables, clear=True),
            redirect_stdout(output := io.StringIO()),
            redirect_stderr(output),
        ):
            status = build_sphinx(
                self.directory,
                self.site,
                noconfig=True,
                path_config=self.directory / "_config.yml",
                confoverrides={
                    "external_toc_path": str(self.directory / "_toc.yml"),
                    "latex_individualpages": False,
                },
            )
        assert isinstance(status, int), output.getvalue()
        return BuildResult(status, re.sub(r"\x1b\[[\d;]*m", "", output.getvalue()))


class TinyCheckout(TinyBook):
    """A book with its own copy of the package, built by plain `jupyter-book build .`."""

    @classmethod
    def write(cls, directory, pages):
        for name in ("src", "assets", "data"):
            shutil.copytree(ROOT / name, directory / name)
        # These save nearly two seconds a build. jsonschema would load a grammar that nothing uses.
        (directory / "src" / "rfc3987_syntax.py").write_text("raise ImportError\n")
        compileall.compile_dir(directory / "src", quiet=1)
        return super().write(directory, pages)

    def _run_build(self, variables):
        command = BIN / "jupyter-book", "build", "."
        result = run(*command, cwd=self.directory, PYTHONPATH=self.directory / "src", **variables)
        return BuildResult(result.returncode, result.stdout)
