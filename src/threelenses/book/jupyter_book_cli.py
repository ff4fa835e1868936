"""Run Jupyter Book's command line, without the two seconds that one optional import takes."""

import sys


def main() -> None:
    # JupyterLab installs this grammar of IRIs, and jsonschema then compiles it on import. No schema
    # that the build validates uses it.
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    from jupyter_book.cli.main import main as run_jupyter_book

    run_jupyter_book()


if __name__ == "__main__":
    main()
