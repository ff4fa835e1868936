"""The data files are the published ones, and anything else is refused."""

import hashlib
import re
import subprocess
import sys

import numpy as np
import pytest

from threelenses.datasets import _files, adult, ames, bikes, clothes, heart, sentences

MODULES = {
    "ames.csv": ames,
    "adult.csv": adult,
    "heart-failure.csv": heart,
    "bike-days.csv": bikes,
    "clothes.npz": clothes,
    "sentences.csv": sentences,
}
FOLDER = _files.FOLDER


def readme_section(name):
    sections = (FOLDER / "README.md").read_text(encoding="utf-8").split("\n## ")[1:]
    (section,) = [text for text in sections if f"`{name}`" in text]
    return section


def test_every_file_has_a_checksum_and_a_loader():
    assert (
        {path.name for path in FOLDER.iterdir() if path.suffix in (".csv", ".npz")}
        == set(_files.CHECKSUMS)
        == set(MODULES)
    )


@pytest.mark.parametrize("name", MODULES)
def test_file_code_and_readme_agree_on_the_checksum(name):
    checksum = hashlib.sha256((FOLDER / name).read_bytes()).hexdigest()
    assert checksum == _files.CHECKSUMS[name]
    assert re.findall(r"\b[0-9a-f]{64}\b", readme_section(name))[0] == checksum


@pytest.mark.parametrize("name", MODULES)
def test_readme_lists_every_column(name):
    section = readme_section(name)
    assert [column for column in MODULES[name].load() if f"`{column}`" not in section] == []


@pytest.mark.parametrize(
    ("module", "shape"),
    [(ames, (1460, 81)), (adult, (32561, 15)), (heart, (299, 13)), (bikes, (731, 16))],
)
def test_shape(module, shape):
    assert module.load().shape == shape


def test_the_bicycle_days_agree_with_the_calendar_and_hold_no_part_of_the_target():
    X, y = bikes.days()
    assert (X.weekday == X.index.strftime("%a")).all()
    assert (X.day == (X.index - X.index[0]).days).all() and (X.year == X.index.year).all()
    assert set(X.season[X.month == 1]) == {"Winter"} and set(X.season[X.month == 7]) == {"Summer"}
    assert X.temperature.iloc[0] == pytest.approx(8.175849) and X.humidity.min() > 10
    assert [*X, y.name] == list(bikes.LABELS) and y.index.equals(X.index) and y.iloc[0] == 985


def test_the_pictures_are_balanced_and_none_is_in_both_parts():
    data = clothes.split()
    assert data.X_train.shape == (3000, 28, 28) and (data.X_test.min(), data.X_test.max()) == (0, 1)
    assert list(np.bincount(data.y_train)) == [300] * 10 == list(3 * np.bincount(data.y_test))
    assert len({picture.tobytes() for picture in [*data.X_train, *data.X_test]}) == 4000


def test_the_sentences_are_printable_and_none_is_in_both_parts():
    data = sentences.split()
    texts = [*data.X_train, *data.X_test]
    assert all(map(str.isprintable, texts))
    assert 2950 < len(texts) == len({text.lower() for text in texts})


@pytest.mark.parametrize("name", MODULES)
def test_missing_file_is_named_with_a_remedy(name, tmp_path, monkeypatch):
    monkeypatch.setattr(_files, "FOLDER", tmp_path)
    with pytest.raises(FileNotFoundError, match=f"{name} is missing.*git restore data/{name}"):
        MODULES[name].load()


@pytest.mark.parametrize("name", MODULES)
@pytest.mark.parametrize(("old", "new"), [(b"75", b"76"), (b"\n", b"\r\n")])
def test_altered_file_is_named_with_a_remedy(name, old, new, tmp_path, monkeypatch):
    (tmp_path / name).write_bytes((FOLDER / name).read_bytes().replace(old, new))
    monkeypatch.setattr(_files, "FOLDER", tmp_path)
    with pytest.raises(ValueError, match=f"{name} has been altered.*git restore data/{name}"):
        MODULES[name].load()


def test_importing_the_package_imports_no_data_set():
    code = (
        "import sys, threelenses.datasets;"
        "assert not [name for name in sys.modules if name.startswith('threelenses.datasets.')]"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
