# A tag vX.Y.Z builds and tests the packages, then publishes them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-24.04
    # The oldest supported system, since the packages need its glibc or a later one.
    container:
      image: debian:12
      options: --init
    timeout-minutes: 90
    steps:
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Let the tests clone this checkout
        run: git config --system --add safe.directory '*'
      - run: ./dev test
      - name: Check that the tag is the program's version
        if: github.ref_type == 'tag'
        run: test "$(build/discern --version)" = "discern ${GITHUB_REF_NAME#v}"
      - run: ./dev package
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: packages
      - name: Make the GitHub release
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Publish to npm, the engine before the plugin that depends on it
        run: |
          if [ -z "$NPM_TOKEN" ]; then
            echo "::notice::The secret NPM_TOKEN is not set, so nothing goes to npm"
            exit
          fi
          npm config set "$(npm config get registry | cut -d: -f2-):_authToken" "$NPM_TOKEN"
          for tarball in ./opencode-discern-linux-*.tgz "./opencode-discern-${GITHUB_REF_NAME#v}.tgz"; do
            npm publish "$tarball"
          done
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
