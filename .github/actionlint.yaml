# GitHub hosts this runner, but actionlint does not list it yet.
self-hosted-runner:
  labels: [ubuntu-26.04]
