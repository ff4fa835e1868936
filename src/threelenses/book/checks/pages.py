"""Run the outdated pages before they are read, and report on each run as its page is read."""

import time
from concurrent.futures import ThreadPoolExecutor
from logging import LogRecord, getLogger
from pathlib import Path

from docutils import nodes
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from ..facts import facts_of
from . import record
from .record_format import keeps_legacy_record
from .running import is_executable, read_page, run_page
from .runs import Run, RunCache
from .settings import chosen_page
from .typed_numbers import check_typed_numbers

logger = logging.getLogger(__name__)

MOST_KERNELS = 4


def setup(app: Sphinx) -> None:
    app.connect("env-before-read-docs", run_outdated)
    app.connect("page-replayed", report)
    app.connect("doctree-read", check_numbers)
    if chosen_page():
        for handler in getLogger("sphinx").handlers:
            handler.filters.insert(0, concerns_chosen_page)


def concerns_chosen_page(message: LogRecord) -> bool:
    """Other pages were not run, so what they complain of says nothing about them."""
    where = getattr(message, "location", None)
    if isinstance(where, nodes.Node):
        where = logging.get_node_location(where)
    return where is None or str(chosen_page()) in str(where).replace("\\", "/")


def run_outdated(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    cache = RunCache(app)
    if chosen_page() not in (None, *env.found_docs):
        logger.warning("There is no page %s in _toc.yml.", chosen_page())
    wanted = [name for name in docnames if chosen_page() in (None, name)]
    outdated = [name for name in wanted if is_executable(env, name) and not cache.is_current(name)]
    # Slowest first, so that no core waits for one long page at the end.
    outdated.sort(key=lambda name: -(cache.load(name) or Run()).seconds)

    def run(name: str) -> None:
        started, source = time.time(), Path(env.doc2path(name))
        page = read_page(env, name)
        finished = run_page(page, legacy=keeps_legacy_record(cache.book, name))
        loaded = filter(None, (cell.metadata.get("load") for cell in page.cells))
        finished.files += [str(source), *(str(source.parent / file) for file in loaded)]
        cache.save(name, finished, started)
        logger.info("ran %s in %.1f s", name, finished.seconds)

    with ThreadPoolExecutor(_kernels() if len(outdated) > 1 else 1) as pool:
        list(pool.map(run, outdated))


def _kernels() -> int:
    from joblib import cpu_count  # slow to import, and it alone heeds a container's limits

    return min(cpu_count(), MOST_KERNELS)


def report(app: Sphinx, finished: Run, page: NotebookNode) -> None:
    """On the run of the page that is being read, whether it is new or was kept."""
    name = app.env.docname
    facts_of(app.env).broke_off = not finished.complete
    if chosen_page() not in (None, name):
        return
    for line, problem in finished.problems:
        logger.warning("%s", problem, location=(name, line))
    if finished.complete:
        record.check(app, name, finished, page)
        RunCache(app).note_record(name)
        # An author's page from an earlier release is exempt until it is accepted.
        if not keeps_legacy_record(Path(app.srcdir), name):
            app.env.temp_data["executed_page"] = page, finished


def check_numbers(app: Sphinx, doctree: nodes.document) -> None:
    if executed_page := app.env.temp_data.get("executed_page"):
        check_typed_numbers(app, doctree, *executed_page)
