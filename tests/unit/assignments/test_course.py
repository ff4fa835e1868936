"""The two commands, as an instructor meets them."""

import json
import re
import shutil

import nbformat
import pytest

from helpers.notebook_running import execute_here
from threelenses.assignments import copies, course
from threelenses.assignments.answers import restored
from threelenses.assignments.mysteries import MYSTERIES
from threelenses.assignments.secret import new_secret, secret_in
from threelenses.book.cli import main

NOTEBOOK = "students/001/twins/twins-001.ipynb"


def write(folder, count=1):
    return main(["assignments", str(folder), "--copies", str(count)])


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def key_of(folder, name):
    entries = json.loads((folder / "keys/001" / name / "key.json").read_bytes())["answers"]
    return {name: restored(entry["answer"]) for name, entry in entries.items()}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course") / "term 1" / "é"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("secrets.token_hex", lambda size: "00" * size)
        assert write(folder) == 0
    return folder


@pytest.fixture
def folder(whole, tmp_path, monkeypatch):
    """A course that can be spoilt. Later runs attend to one assignment, to be quick."""
    monkeypatch.setattr(course, "MYSTERIES", {"twins": MYSTERIES["twins"]})
    return shutil.copytree(whole, tmp_path / "course")


def upgrade(monkeypatch):
    """As if NumPy now drew other numbers from the same seed."""
    generator = copies.generator
    monkeypatch.setattr(copies, "generator", lambda secret, label: generator(secret, label + "!"))


def test_students_get_only_notebooks_and_tidy_data(whole):
    files = contents(whole / "students")
    assert {name.split("/")[1] for name in files} == set(MYSTERIES)
    assert {name.rpartition(".")[2] for name in files} == {"ipynb", "csv"}
    secret = secret_in((whole / "keys/secret.txt").read_bytes())
    assert not any(
        secret in content or re.search(rb"\.\d{4}", content) for content in files.values()
    )


@pytest.mark.parametrize("name", MYSTERIES)
def test_a_notebook_names_its_columns_once_and_hints_at_nothing(whole, name):
    def without_its_own_details(content):
        nbformat.validate(nbformat.reads(content.decode(), 4))
        return re.sub(rb'.*"\| `.*\n|[\d,]+ rows|\d{3}/[\w-]+/\w+', b"", content)

    other = copies.Copy(2, MYSTERIES[name])
    theirs = other.drawn(b"another secret")[1][other.documents[-1]]
    mine = (whole / f"students/001/{name}/{name}-001.ipynb").read_bytes()
    assert mine != theirs
    assert without_its_own_details(mine) == without_its_own_details(theirs)


def test_every_course_has_a_long_secret_of_its_own():
    first, second = secret_in(new_secret()), secret_in(new_secret())
    assert first != second and len(bytes.fromhex(first.decode())) == 32


@pytest.mark.parametrize("upgraded", [False, True])
def test_more_copies_leave_the_earlier_ones_alone(folder, monkeypatch, upgraded):
    before = contents(folder)
    del before["keys/.threelenses.json"]
    if upgraded:
        upgrade(monkeypatch)
    assert write(folder, 2) == write(folder, 1) == 0
    after = contents(folder)
    assert before.items() <= after.items()
    assert after["students/002/twins/fitting.csv"] != after["students/001/twins/fitting.csv"]


def test_a_changed_file_is_kept_and_named(folder, capsys):
    data = folder / "students/001/twins/fitting.csv"
    data.write_text("mine")
    (folder / "keys/001/twins/guide.md").unlink()
    write(folder)
    assert data.read_text() == "mine"
    assert "fitting.csv: you have changed it, so its key may no" in capsys.readouterr().out


LOSSES = [
    ["keys/001/twins"],
    ["students/001/twins"],
    ["keys/001/twins", "students/001/twins"],
    ["keys/001/twins", NOTEBOOK, "keys/.threelenses.json"],
    ["students/001/twins/fitting.csv", "keys/.threelenses.json"],
]


def lose(folder, names):
    for path in (folder / name for name in names):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def without_manifest(folder):
    return {name: content for name, content in contents(folder).items() if "/." not in name}


@pytest.mark.parametrize("lost", LOSSES)
def test_lost_files_come_back_as_they_were(folder, lost):
    before = without_manifest(folder)
    lose(folder, lost)
    assert write(folder) == 0
    assert without_manifest(folder) == before


@pytest.mark.parametrize("lost", LOSSES)
def test_lost_files_are_not_replaced_by_different_ones(folder, monkeypatch, lost):
    lose(folder, lost)
    before = without_manifest(folder)
    upgrade(monkeypatch)
    with pytest.raises(SystemExit, match="missing from 001/twins"):
        write(folder)
    assert without_manifest(folder) == before


@pytest.mark.parametrize("lost", ["keys", "keys/secret.txt"])
def test_nothing_is_written_without_the_secret(folder, lost):
    lose(folder, [lost])
    before = contents(folder)
    with pytest.raises(SystemExit, match=r"secret\.txt is missing"):
        write(folder, 2)
    assert contents(folder) == before


@pytest.mark.parametrize("damage", [lambda s: b"", lambda s: b"1" + s[1:], lambda s: b"\xff" + s])
def test_a_damaged_secret_is_noticed(folder, damage):
    secret = folder / "keys/secret.txt"
    secret.write_bytes(damage(secret.read_bytes()))
    before = contents(folder)
    with pytest.raises(SystemExit, match=r"secret\.txt is damaged"):
        write(folder, 2)
    assert contents(folder) == before


def handed_in(folder, path, **typed):
    notebook = json.loads((folder / NOTEBOOK).read_bytes())
    source = "".join(notebook["cells"][-1]["source"])
    for name, text in typed.items():
        source = re.sub(f'(?<="{name}": )[^,]+', text, source)
    notebook["cells"][-1]["source"] = source
    path.write_text(json.dumps(notebook))
    return str(path)


def test_answers_are_marked_and_a_shared_copy_is_noticed(whole, tmp_path, capsys):
    key = key_of(whole, "twins")
    pair = repr([name.upper() for name in reversed(key["twins"].value)])
    lost, too_high = str(key["lost"].limits[1]), str(key["importance"].limits[1] + 0.001)
    some = handed_in(whole, tmp_path / "a.ipynb", twins=pair, lost=lost, importance=too_high)
    assert main(["mark", str(whole), some, handed_in(whole, tmp_path / "b.ipynb")]) == 0
    said = capsys.readouterr().out
    assert "a.ipynb: 5 of 7" in said and "b.ipynb: 0 of 7" in said
    assert f"same copy as {some}" in said


def test_a_students_code_is_never_run(whole, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    notebook = handed_in(whole, tmp_path / "a.ipynb", lost="__import__('os').mkdir('ran')")
    assert main(["mark", str(whole), notebook]) == 0
    assert "lost: blank, or not a plain value" in capsys.readouterr().out
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ({"copy": '"001/twins/0123456789"'}, "is the key to 001/twins/"),
        ({"copy": '"002/twins/0123456789"'}, "There is no key"),
        ({"copy": '"../twins"'}, '"copy" line'),
        ({"lost": "0.3 points"}, "not valid Python"),
        ({"lost": "1" * 30_000}, "over 20,000 characters"),
    ],
)
def test_a_notebook_that_cannot_be_marked_stops_no_other(whole, tmp_path, capsys, typed, complaint):
    bad, good = handed_in(whole, tmp_path / "a.ipynb", **typed), str(whole / NOTEBOOK)
    data = str(whole / "students/001/twins/fitting.csv")
    assert main(["mark", str(whole), bad, data, str(tmp_path / "absent"), good]) == 1
    said = capsys.readouterr()
    assert complaint in said.err and "not a notebook" in said.err and "absent" in said.err
    assert "0 of 7" in said.out


@pytest.mark.slow
@pytest.mark.parametrize("name", MYSTERIES)
@pytest.mark.parametrize("file", ["students/001/{0}/{0}-001.ipynb", "keys/001/{0}/solution.ipynb"])
def test_the_notebooks_run_cleanly(whole, tmp_path_factory, name, file):
    path = whole / file.format(name)
    notebook = nbformat.read(path, 4)
    # The kernel starts elsewhere, since its socket needs a short path.
    notebook.cells.insert(
        0, nbformat.v4.new_code_cell(f"import os; os.chdir({str(path.parent)!r})")
    )
    execute_here(notebook, tmp_path_factory.mktemp("k"))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert outputs and not [output for output in outputs if output.get("name") == "stderr"]
