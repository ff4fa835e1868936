"""A test file that pytest passes over can never fail."""

from fnmatch import fnmatch

from helpers.support import ROOT


def test_no_folder_of_tests_is_passed_over(pytestconfig):
    tests = ROOT / "tests"
    folders = {
        folder for path in tests.rglob("test_*.py") for folder in path.relative_to(tests).parts[:-1]
    }
    ignored = pytestconfig.getini("norecursedirs")
    assert folders and not [f for f in folders if any(fnmatch(f, pattern) for pattern in ignored)]
