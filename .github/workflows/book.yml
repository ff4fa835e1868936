name: Book

on: [push, pull_request]

permissions:
  contents: read

# The runner's release is pinned, because apt's package names change between releases.
jobs:
  book:
    name: Build from nothing, and fail on stale output
    runs-on: ubuntu-26.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # Only downloads are cached. Every page is executed.
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
          cache: pip
      - run: make book
      - uses: actions/upload-artifact@v7
        with:
          name: build
          path: _build
          include-hidden-files: true
          retention-days: 3
      - if: github.event_name == 'push' && github.ref == 'refs/heads/main'
        uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  # Apart from `book`, so that no page's code runs with permission to deploy.
  publish:
    if: github.event_name == 'push' && github.ref == 'refs/heads/main'
    needs: book
    runs-on: ubuntu-26.04
    timeout-minutes: 10
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5

  lint:
    runs-on: ubuntu-26.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
      - uses: actions/cache@v6
        with:
          path: .mypy_cache
          key: mypy-${{ hashFiles('.python-version', 'requirements.txt', 'tests/requirements.txt') }}
      - run: make lint

  unit:
    runs-on: ubuntu-26.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
      - run: make test-unit

  browser:
    needs: book
    runs-on: ubuntu-26.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
      - uses: actions/download-artifact@v8
        with:
          name: build
          path: _build
      - run: make test TESTS="tests/book tests/browser"

  system:
    needs: book
    runs-on: ubuntu-26.04
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
      # The slow tests take actionlint and an older Python from conda-forge.
      - uses: mamba-org/setup-micromamba@v3
      # The runner has Chromium, Firefox, geckodriver and Xvfb. tools/ensure uses apt only as root.
      - name: Install WebKit's driver
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq webkitgtk-webdriver
      - uses: actions/download-artifact@v8
        with:
          name: build
          path: _build
      - run: make test-slow
