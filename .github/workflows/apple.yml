name: macOS and iOS
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  macos:
    runs-on: macos-26
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: brew install pkgconf libpq libmicrohttpd qrencode
      - run: scripts/install "$RUNNER_TEMP/prefix"
      - run: '"$RUNNER_TEMP/prefix/bin/ntag424" demo'
      - run: swift run --package-path Examples/Wallet

  ios:
    runs-on: macos-26
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        product: [NTAG424CoreNFC, NTAG424Bolt, NTAG424Emulator, NTAG424Service]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: xcodebuild build -scheme "$PRODUCT" -destination generic/platform=iOS
        env:
          PRODUCT: ${{ matrix.product }}
