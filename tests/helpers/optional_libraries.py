"""Libraries that have no build for some supported Python version."""

import pytest

CATBOOST_OPTIONS = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}


def create_catboost(class_name, **options):
    """Return an unfitted, single-threaded CatBoost estimator.

    Skips the calling test if CatBoost is not installed. Call it inside a test or a lazy factory:
    at module level it would skip the whole file.
    """
    return getattr(pytest.importorskip("catboost"), class_name)(**CATBOOST_OPTIONS | options)
