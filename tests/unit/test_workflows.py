"""The structure of the GitHub workflows, which cannot be run here."""

import re

import pytest
import yaml

from helpers.support import ROOT

WORKFLOWS = {
    path.stem: yaml.safe_load(path.read_bytes()) for path in ROOT.glob(".github/workflows/*.yml")
}
BOOK_JOBS = WORKFLOWS["book"]["jobs"]
WEBKIT_DRIVER_PACKAGES = {
    "ubuntu-24.04": "webkit2gtk-driver",
    "ubuntu-26.04": "webkitgtk-webdriver",
}


def get_commands(job):
    return "\n".join(step.get("run", "") for step in job["steps"])


@pytest.mark.parametrize("name", WORKFLOWS)
def test_only_the_publishing_job_may_write(name):
    assert WORKFLOWS[name]["permissions"] == {"contents": "read"}
    assert {key for key, job in WORKFLOWS[name]["jobs"].items() if "permissions" in job} <= {
        "publish"
    }


@pytest.mark.parametrize("name", WORKFLOWS)
def test_runners_are_pinned(name):
    (runner,) = {job["runs-on"] for job in WORKFLOWS[name]["jobs"].values()}
    assert re.fullmatch(r"ubuntu-\d\d\.\d\d", runner)


def test_apt_package_matches_runner_release():
    job = BOOK_JOBS["system"]
    assert re.findall(r"webkit\S+", get_commands(job)) == [WEBKIT_DRIVER_PACKAGES[job["runs-on"]]]


def test_publishing_waits_only_for_an_uncached_build():
    assert BOOK_JOBS["publish"]["needs"] == "book"
    assert "needs" not in BOOK_JOBS["book"]
    assert get_commands(BOOK_JOBS["book"]).split() == ["make", "book"]
    actions = [step.get("uses", "") for step in BOOK_JOBS["book"]["steps"]]
    assert not [action for action in actions if re.search("cache|download", action)]
