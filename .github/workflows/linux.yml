name: Linux
on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: swift:6.3-bookworm
      # The checks make private network and mount namespaces.
      options: --privileged
    steps:
      - uses: actions/checkout@v5
        with:
          # scripts/check-release reads the last release's docs.
          fetch-depth: 0
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      # The wheel and the image carry copies of this container's libraries.
      - run: apt-get update && DEBIAN_FRONTEND=noninteractive apt-get upgrade --yes
      - run: .ci/run
      - uses: actions/upload-artifact@v5
        with:
          name: packages
          path: .build/packages
          include-hidden-files: true
          if-no-files-found: error

  action:
    needs: check
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v6
        with:
          name: packages
          path: packages
      - id: wheel
        run: echo "path=$(echo packages/*.whl)" >>"$GITHUB_OUTPUT"
      - run: |
          python3 -m venv "$RUNNER_TEMP/oracle"
          "$RUNNER_TEMP/oracle/bin/pip" install pycryptodome
          awk '/^```/ { inside = /^```python$/; next } inside' docs/testing.md >"$RUNNER_TEMP/adapter.py"
      - uses: ./
        with:
          package: ${{ steps.wheel.outputs.path }}
          against: PYTHONPATH=Tests/Oracle "$RUNNER_TEMP/oracle/bin/python" "$RUNNER_TEMP/adapter.py"
