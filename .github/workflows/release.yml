name: Release
on:
  push:
    tags: ['v[0-9]+.[0-9]+.[0-9]+']
permissions:
  contents: read
jobs:
  # The files that are released are the ones that these checks have used.
  linux:
    uses: ./.github/workflows/linux.yml

  publish:
    needs: linux
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v6
        with:
          name: packages
          path: packages
      - name: Hold the tag to the command's version and the changelog
        run: |
          version=${GITHUB_REF_NAME#v}
          ls packages/ntag424-"$version"-*.whl
          awk -v version="$version" '/^## / { inside = $2 == version; next } inside' CHANGELOG.md >notes.md
          test -s notes.md
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file notes.md packages/*
        env:
          GH_TOKEN: ${{ github.token }}
