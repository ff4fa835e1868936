"""Binder and the oldest set have lock files of their own, which must follow the book's."""

import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from helpers.support import ROOT
from threelenses.models.adapters import MODULES

BINDER = {"python_full_version": "3.14.0", "python_version": "3.14", "sys_platform": "linux"}
COLAB = BINDER | {"python_full_version": "3.12.0", "python_version": "3.12"}


def pins(path, machine=BINDER):
    lines = map(Requirement, (ROOT / path).read_text("utf-8").splitlines())
    return {r.name: str(r.specifier) for r in lines if not r.marker or r.marker.evaluate(machine)}


def test_binder_gets_the_locked_versions():
    assert pins(".binder/requirements.txt").items() <= pins("requirements.txt").items(), "make lock"


def test_binder_gets_what_the_package_needs_and_no_builder_or_server():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    names = set(pins(".binder/requirements.txt"))
    assert {canonicalize_name(Requirement(line).name) for line in project["dependencies"]} <= names
    assert "ipykernel" in names
    assert not names & {"sphinx", "jupyterlab", "jupyter-server", "notebook"}


@pytest.mark.parametrize("prefix", ["", ".binder/", "tests/", "tests/oldest-"])
def test_no_lock_file_names_a_host(prefix):
    assert "://" not in (ROOT / f"{prefix}requirements.txt").read_text("utf-8")


def test_the_oldest_set_has_every_dependency_at_its_floor():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    oldest = pins("tests/oldest-requirements.txt", COLAB)
    for needed in map(Requirement, project["dependencies"]):
        (floor,) = needed.specifier
        locked = oldest[canonicalize_name(needed.name)].removeprefix("==")
        assert Version(locked) == Version(floor.version), f"{needed}: make lock"


def test_newest_group_has_every_library_with_an_adapter():
    groups = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["dependency-groups"]
    requirements = list(map(Requirement, groups["newest"]))
    assert not any(requirement.specifier for requirement in requirements)
    assert set(map(canonicalize_name, MODULES.values())) <= {item.name for item in requirements}
