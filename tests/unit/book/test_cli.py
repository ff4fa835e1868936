from pathlib import Path

import pytest

from helpers.support import BIN, EXECUTABLE, ROOT, run
from threelenses.book.cli import main, page_behind
from threelenses.book.folders import write_files


@pytest.mark.parametrize("command", ["notebooks", "build", "assignments", "mark"])
def test_each_command_has_help(command, capsys):
    with pytest.raises(SystemExit) as exit_info:
        main([command, "--help"])
    assert exit_info.value.code == 0
    assert "DIR" in capsys.readouterr().out


def test_console_script_prints_help():
    shown = run(BIN / "threelenses", "build", "--help", check=True, PYTHONPATH=ROOT / "src")
    assert "DIR" in shown.stdout


def test_notebooks_are_written_and_a_changed_one_is_kept(tmp_path, capsys):
    folder = tmp_path / "week 1" / "é"
    assert main(["notebooks", str(folder)]) == 0
    assert len(list(folder.rglob("*.ipynb"))) == len(EXECUTABLE)
    (folder / "three-lenses.ipynb").write_text("my work")
    main(["notebooks", str(folder), "--student"])
    assert (folder / "three-lenses.ipynb").read_text() == "my work"
    assert "# Solution" not in (folder / "importance" / "shap.ipynb").read_text("utf-8")
    assert "three-lenses.ipynb: you have changed it" in capsys.readouterr().out


def test_only_files_still_as_they_were_written_are_updated(tmp_path):
    (tmp_path / "mine").write_bytes(b"")
    assert write_files(tmp_path, {"a": b"1", "b": b"1", "mine": b"1"}) == ["mine"]
    (tmp_path / "b").write_bytes(b"edited")
    for version in (b"2", b"3"):
        assert write_files(tmp_path, {"a": version, "b": version}) == ["b"]
    assert [(tmp_path / name).read_bytes() for name in ("a", "b", "mine")] == [b"3", b"edited", b""]


def test_an_interrupted_write_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def fill_the_disk(path, content):
        path.write_text("half")
        raise OSError("No space left on device")

    write_files(tmp_path, {"a": b"1"})
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(Path, "write_bytes", fill_the_disk)
        write_files(tmp_path, {"a": b"2"})
    assert (tmp_path / "a").read_bytes() == b"1"
    assert write_files(tmp_path, {"a": b"2"}) == []


@pytest.mark.parametrize("copies", ["0", "-1", "1000", "2.5", "many", "9" * 5000], ids=len)
def test_a_senseless_number_of_copies_is_refused(tmp_path, capsys, copies):
    with pytest.raises(SystemExit):
        main(["assignments", str(tmp_path / "course"), "--copies", copies])
    assert "from 1 to 999" in capsys.readouterr().err
    assert not (tmp_path / "course").exists()


def test_a_file_in_the_way_is_named(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(SystemExit, match="taken"):
        main(["notebooks", str(tmp_path / "taken")])


def test_solutions_are_not_written_over_a_student_folder(tmp_path):
    main(["notebooks", str(tmp_path), "--student"])
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.ipynb")}
    with pytest.raises(SystemExit, match="holds student notebooks"):
        main(["notebooks", str(tmp_path)])
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.ipynb")} == before


def test_an_edited_page_keeps_the_record_that_matches_it(tmp_path):
    names = ["chapters/a.md", "results/a.json", "notebooks/a.ipynb", "results/b.json"]
    write_files(tmp_path, dict.fromkeys(names, b"1"), page_behind)
    (tmp_path / "chapters" / "a.md").write_bytes(b"mine")
    assert write_files(tmp_path, dict.fromkeys(names, b"2"), page_behind) == names[:3]
