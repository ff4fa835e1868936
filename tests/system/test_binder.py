"""Binder's set-up steps, then a real chapter in the environment that they make."""

import os
import re
import shutil
from importlib.resources import files
from urllib.parse import parse_qs, urlsplit

import nbformat
import pytest
from playwright.sync_api import expect

from helpers.browsing import Reader, choose
from helpers.jupyter_serving import jupyter_server
from helpers.stand_in_binder import stand_in
from helpers.support import BIN, EXECUTABLE, ROOT, built, run
from threelenses.book.browser import serve

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("binder")]
PATIENT = {"timeout": 180_000}
EDIT = "[15, -2, -5, 20]", "[16, -2, -5, 20]"
IMAGE = "ipykernel|ipywidgets|jupyter-resource-usage|jupyter_server|jupyterlab|notebook"


def test_repo2docker_installs_the_libraries_before_it_copies_the_repository(repository):
    plan = run(BIN / "jupyter-repo2docker", "--no-build", "--user-id=1000", repository, check=True)
    assert "environment for python=3.14" in plan.stdout and "libgomp1" in plan.stdout
    steps = (
        'pip install --no-cache-dir -r ".binder/requirements.txt"',
        "src/ ${REPO_DIR}/\n",
        "RUN ./.binder/postBuild",
    )
    places = [plan.stdout.index(step) for step in steps]
    assert places == sorted(places)


@pytest.fixture(scope="module")
def image(repository, new_environment, tmp_path_factory):
    """A clone, and the Jupyter of repo2docker's base image with the book's steps run on top."""
    lock = files("repo2docker") / "buildpacks" / "conda" / "environment.py-3.14-linux-64.lock"
    base = re.findall(rf"/({IMAGE})-(\d[\d.]*)-", lock.read_text())
    assert len(base) == len(IMAGE.split("|"))
    tools = new_environment("--no-compile", *map("==".join, base))
    clone = shutil.copytree(repository, tmp_path_factory.mktemp("binder") / "home")
    install = tools / "pip", "install", "--no-compile", "-r", ".binder/requirements.txt"
    run(*install, cwd=clone, check=True)
    run(".binder/postBuild", cwd=clone, check=True, PATH=f"{tools}{os.pathsep}{os.environ['PATH']}")
    return clone, tools


def test_the_image_has_no_conflicts_and_every_library_that_a_notebook_imports(image):
    clone, tools = image
    run(tools / "pip", "check", check=True)
    libraries = {
        name
        for path in clone.glob("notebooks/**/*.ipynb")
        for cell in nbformat.read(path, 4).cells
        if cell.cell_type == "code"
        for name in re.findall(r"^(?:from|import) (\w+)", cell.source, re.M)
    }
    assert "shap" in libraries
    run(tools / "python", "-c", f"import {', '.join(libraries)}", cwd=clone, check=True)


@pytest.fixture(scope="module")
def html(tmp_path_factory):
    """The book as a fork on GitHub would build it, with one page run."""
    folder = tmp_path_factory.mktemp("site")
    build = BIN / "jupyter-book", "build", ".", "--path-output", folder
    settings = {"GITHUB_REPOSITORY": "owner/fork", "THREELENSES_PAGE": "three-lenses"}
    run(*build, check=True, PYTHONPATH=ROOT / "src", **settings)
    return folder / "_build" / "html"


def test_each_launch_address_names_a_committed_notebook(html, repository):
    for page in EXECUTABLE:
        address = urlsplit(built(page, html).select_one(".launch")["href"])
        assert address.path == "/v2/gh/owner/fork/HEAD"
        assert parse_qs(address.query) == {"urlpath": [f"lab/tree/notebooks/{page}.ipynb"]}
        assert (repository / "notebooks" / f"{page}.ipynb").is_file()


@pytest.fixture(scope="module")
def site(html):
    with serve(html) as address:
        yield address


@pytest.fixture(scope="module")
def jupyter(image, site, tmp_path_factory):
    clone, tools = image
    state = tmp_path_factory.mktemp("jupyter")
    with jupyter_server(tools, clone, state, site, PYTHONPATH="") as server:
        yield server


def test_a_chapter_runs_in_the_page_and_follows_an_edit(browser, html, site, jupyter, tmp_path):
    with stand_in(tmp_path) as binder:
        binder.adopt(html)
        binder.answer_with(jupyter.ready)
        reader = Reader(browser, site, binder.address, jupyter.url)
        page = reader.visit("chapters/three-lenses.html")
        page.get_by_role("button", name="Run on this page").click()
        expect(page.locator(".live-status")).to_contain_text("Live.", **PATIENT)
        assert binder.launches == ["/build/gh/owner/fork/HEAD"]

        page.locator(".CodeMirror").first.evaluate(
            "({CodeMirror: cm}, [old, edited]) => cm.setValue(cm.getValue().replace(old, edited))",
            list(EDIT),
        )
        page.locator(".thebe-runall-button").first.click()
        expect(page.locator(".live-output").nth(1)).to_contain_text("470", **PATIENT)
        explorer = page.locator('.live-output [data-explorer="house-lenses"]')
        expect(explorer.locator(".tl-sentence")).to_contain_text("Priced 470", **PATIENT)
        choose(explorer, "size", 12)
        expect(explorer.locator(".tl-sentence")).to_contain_text("Priced 550")
        expect(page.locator(".live-status")).to_contain_text("Live.", **PATIENT)
        assert reader.close() == []


def run_all(lab):
    lab.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")


@pytest.fixture(scope="module")
def lab(browser, site, jupyter):
    """JupyterLab, opened by a chapter's launch link, with every cell run."""
    reader = Reader(browser, site, jupyter.url, "blob:")
    link = reader.visit("chapters/three-lenses.html").locator(".launch")
    path = link.evaluate("link => new URL(link.href).searchParams.get('urlpath')")
    tall = {"width": 1366, "height": 12000}
    page = reader.visit(f"{jupyter.url}{path}?token={jupyter.token}", tall)
    expect(page.get_by_text("| Idle")).to_be_visible(**PATIENT)
    run_all(page)
    expect(page.locator("[data-question] input").last).to_be_enabled(**PATIENT)
    yield page
    assert [fault for fault in reader.close() if fault.startswith("asked for")] == []


def test_enter_checks_an_answer_in_jupyterlab(lab):
    question = lab.locator("[data-question]").first
    question.locator("input").click(**PATIENT)
    lab.keyboard.type("-45")
    lab.keyboard.press("Enter")
    expect(question.locator(".tl-feedback")).to_contain_text("Right.")


@pytest.mark.parametrize(
    ("key", "step"), [("ArrowRight", 1), ("ArrowLeft", -1), ("ArrowUp", 1), ("ArrowDown", -1)]
)
def test_arrow_keys_move_a_slider_in_jupyterlab(lab, key, step):
    slider = lab.locator('[data-explorer="house-lenses"] [name=size]')
    slider.click(**PATIENT)
    before = int(slider.input_value())
    lab.keyboard.press(key)
    expect(slider).to_have_value(str(before + step))
    expect(slider).to_be_focused()


def test_an_explorer_follows_an_edit_in_jupyterlab(lab):
    explorer = lab.locator('[data-explorer="house-lenses"]')
    choose(explorer, "size", 12)
    expect(explorer.locator(".tl-sentence")).to_contain_text("Priced 520")
    lab.evaluate(
        """([old, edited]) => jupyterapp.shell.currentWidget.model.sharedModel.cells.forEach(
            c => c.source.includes(old) && c.setSource(c.source.replace(old, edited)))""",
        list(EDIT),
    )
    run_all(lab)
    expect(explorer.locator(".tl-sentence")).to_contain_text("Priced 470", **PATIENT)
    expect(lab.get_by_text("| Idle")).to_be_visible(**PATIENT)
    expect(lab.locator("[data-mime-type$='.error'], [data-mime-type$='.stderr']")).to_have_count(0)
