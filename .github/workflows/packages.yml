# Builds the packages for a tag. This workflow has not been run yet; the ./dev commands in it have.
name: packages

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        package: [wheel, conda-package]
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev ${{ matrix.package }}
        shell: bash -el {0}
      - run: sudo ./dev clean-root
        if: matrix.package == 'wheel'
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.package }}
          path: dist/
