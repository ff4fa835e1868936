"""Split an exhaustive parametrisation between the default and the slow tests."""

import pytest


def mark_slow_except(values, sample):
    """Return `values` as pytest parameters, marking those that are not in `sample` as slow."""
    unknown = set(sample) - set(values)
    assert not unknown, f"sample contains {unknown}, which values does not."
    return [
        pytest.param(value, marks=() if value in sample else pytest.mark.slow) for value in values
    ]
