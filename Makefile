PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
# PAGE=importance/shap runs and checks that page alone. OUT=folder builds under another folder.
BUILD = THREELENSES_PAGE=$(PAGE) $(BIN)/python -m threelenses.book.jupyter_book_cli build . $(if $(OUT),--path-output $(OUT))

.PHONY: book accept serve lab pdf lint test test-unit test-slow bench newest linkcheck lock clean

book: .venv/installed
	$(BUILD)

accept: .venv/installed
	THREELENSES_ACCEPT=1 $(BUILD)

serve: book
	$(BIN)/python -m http.server $(PORT) --bind 127.0.0.1 --directory _build/html

# On a copy, so that saving a notebook cannot make the book stale.
lab: .venv/installed
	$(BIN)/threelenses notebooks my-notebooks
	$(BIN)/jupyter lab --ip 127.0.0.1 my-notebooks

pdf: .venv/tools book
	tools/ensure chromium
	$(BIN)/python -m threelenses.book.pdf _build/html _build/three-lenses.pdf

lint: .venv/tools node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python tools/lint_pages.py
	$(BIN)/mypy --num-workers 2
	npx eslint .
	npx tsc

test-unit: .venv/tools
	$(BIN)/pytest -n 2 tests/unit

# TESTS=tests/browser runs only those.
test: .venv/tools node_modules/.package-lock.json book
	tools/ensure chromium
	$(BIN)/pytest -n 2 $(TESTS)

test-slow: .venv/tools node_modules/.package-lock.json book
	tools/ensure chromium actionlint firefox geckodriver WebKitWebDriver Xvfb python3.12
	PATH="$(CURDIR)/.venv/programs/bin:$$PATH" $(BIN)/pytest -n 2 --dist loadgroup -m slow

bench: .venv/tools book
	tools/ensure chromium
	$(BIN)/python benchmarks/build.py
	$(BIN)/python benchmarks/notebooks.py
	$(BIN)/python benchmarks/weight.py
	$(BIN)/python benchmarks/methods.py
	$(BIN)/python benchmarks/interface.py
	$(BIN)/pip install --quiet --no-deps --upgrade --target _build/peers dice-ml==0.12 raiutils==0.4.2
	$(PYTHON) -m venv _build/shap-peers
	_build/shap-peers/bin/pip install --quiet --constraint requirements.txt --editable . shapiq==1.8.0 woodelf-explainer==0.4.8
	_build/shap-peers/bin/python benchmarks/shapley.py
	PYTHONPATH=_build/peers OMP_NUM_THREADS=1 $(BIN)/python benchmarks/counterfactual.py

# The package's unit tests and the book on the latest release of each library that the book teaches
# or that has an adapter, in an environment of its own. A failure of one does not hide the other.
NEWEST := _build/newest/venv/bin
newest:
	$(PYTHON) -m venv --clear _build/newest/venv
	$(NEWEST)/pip install --quiet --requirement requirements.txt --requirement tests/requirements.txt
	$(NEWEST)/pip uninstall --quiet --yes xgboost-cpu
	$(NEWEST)/pip install --quiet --upgrade --upgrade-strategy eager --editable ".[chapters]" --group newest
	$(NEWEST)/pytest -n 2 tests/unit; tested=$$?; \
	$(NEWEST)/jupyter-book build . --path-output _build/newest && exit $$tested

linkcheck: .venv/installed
	$(BUILD) --builder linkcheck

# Needs uv. Keeps the versions already locked, unless pyproject.toml rules them out
# or UPGRADE=--upgrade is given.
# Binder gets ipykernel too: its image's own can leave cells unrun after a widget is moved.
# The oldest set is each dependency at its floor, with what those need as of that time.
COMPILE = uv pip compile --quiet --no-header --no-annotate $(UPGRADE)
LOCK = $(COMPILE) --python-version $(shell cat .python-version)
lock:
	$(LOCK) --universal --all-extras pyproject.toml --output-file requirements.txt
	$(LOCK) --universal --group test --constraints requirements.txt --output-file tests/requirements.txt
	echo ipykernel | $(LOCK) --python-platform linux --constraints requirements.txt --extra chapters pyproject.toml - --output-file .binder/requirements.txt
	$(COMPILE) --python-version 3.12 --universal --resolution lowest-direct --exclude-newer 2025-06-01T00:00:00Z --group oldest --extra chapters pyproject.toml --output-file tests/oldest-requirements.txt

clean:
	rm -rf _build

# pip would compile on one core. Like pip, ignore the files that are not valid Python.
COMPILE_BYTECODE = $(BIN)/python -W ignore -m compileall -qq -j 0 .venv/lib src || true

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "Python 3.14 or later is needed: try make PYTHON=python3.14")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --requirement requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	$(COMPILE_BYTECODE)
	touch $@

.venv/tools: .venv/installed tests/requirements.txt
	$(BIN)/pip install --quiet --no-compile --requirement tests/requirements.txt
	$(COMPILE_BYTECODE)
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
