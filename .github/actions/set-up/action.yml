name: Set up the tests
description: Install Python and Node.js, with their download caches.

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v7
      with:
        python-version-file: .python-version
        cache: pip
        cache-dependency-path: "**/*requirements.txt"
    - uses: actions/setup-node@v7
      with:
        node-version-file: package.json
        cache: npm
