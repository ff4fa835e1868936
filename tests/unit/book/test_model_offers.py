import sys

from helpers.support import ROOT, run


def test_the_offers_are_read_without_their_libraries():
    code = (
        "import sys; sys.modules.update(xgboost=None, catboost=None);"
        "from threelenses.book.site.model_table import ADAPTERS, offers_in;"
        "print(*offers_in(ADAPTERS / 'catboost.py'), *offers_in(ADAPTERS / 'xgboost.py'))"
    )
    printed = run(sys.executable, "-c", code, check=True, PYTHONPATH=ROOT / "src").stdout
    assert "CatBoost XGBoost" in printed
