import pytest

from helpers.support import ROOT, run

pytestmark = pytest.mark.slow


def test_workflows_pass_actionlint():
    paths = sorted(ROOT.glob(".github/workflows/*.yml"))
    assert paths
    assert run("actionlint", *paths).stdout == ""
