"""How long the book takes to build from nothing and to rebuild, and what each page costs to run."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from threelenses._home import HOME
from threelenses.book.cli import SOURCES
from threelenses.book.folders import packaged

EDITED = "importance/coefficients"


def seconds_to_build(folder: Path, **environment: str) -> float:
    command = [str(Path(sys.executable).with_name("jupyter-book")), "build", str(folder)]
    start = time.perf_counter()
    subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)
    return time.perf_counter() - start


def page_costs(folder: Path) -> pd.DataFrame:
    """Return the processor time and peak memory of each page's kernel.

    On Linux the times exclude the one import of the common libraries, which the build prints.
    """
    runs = folder / "_build" / "runs" / "chapters"
    reports = {
        path.relative_to(runs).as_posix().removesuffix(".run.json"): json.loads(path.read_bytes())
        for path in sorted(runs.rglob("*.run.json"))
    }
    costs = pd.DataFrame(reports).T[["seconds", "megabytes"]].astype(float)
    costs.loc["median"], total_seconds = costs.median(), costs.seconds.sum()
    costs.loc["total", "seconds"] = total_seconds
    return costs


def rebuilds(folder: Path) -> dict[str, float]:
    """The edit changes the prose, so the notebook and the search index are made again too."""
    idle = seconds_to_build(folder)
    page = folder / "chapters" / f"{EDITED}.md"
    page.write_text(page.read_text("utf-8") + "\nOne more sentence.\n", "utf-8")
    edited = seconds_to_build(folder, THREELENSES_ACCEPT="1")
    running = page_costs(folder).seconds[EDITED]
    return {"after no edit": idle, f"after editing a page that runs for {running:.1f} s": edited}


def main() -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, content in packaged(HOME, *SOURCES).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)

        seconds_to_build(folder, THREELENSES_PAGE=EDITED)
        times = {"one page, a second time": seconds_to_build(folder, THREELENSES_PAGE=EDITED)}
        shutil.rmtree(folder / "_build")
        times["from nothing"] = seconds_to_build(folder)
        print(page_costs(folder).round({"seconds": 1, "megabytes": 0}).to_string())
        times |= rebuilds(folder)
    print(pd.Series(times).map("{:.1f} s".format).to_string())


if __name__ == "__main__":
    main()
