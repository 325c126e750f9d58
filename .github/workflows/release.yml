# Publishes the page from main, and for a tag such as v1.2.0 a release with the page, the programs and the wheels.
# The repository's settings must name GitHub Actions as the source of its Pages.
name: release

on:
  push:
    branches: [main]
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  page:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install stable --profile minimal --target wasm32-unknown-unknown && rustup default stable
      - run: web/build
      - name: Test the page
        working-directory: web
        run: CHROMIUM=$(command -v google-chrome) npm test
      - uses: actions/upload-pages-artifact@v3
        with:
          path: web/dist
      - uses: actions/upload-artifact@v4
        with:
          name: download-page
          path: web/dist/grundy.html

  publish-page:
    if: github.ref == 'refs/heads/main'
    needs: page
    runs-on: ubuntu-24.04
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4

  program:
    if: startsWith(github.ref, 'refs/tags/')
    strategy:
      matrix:
        include:
          # A program runs on the C library that it was built with and on later ones, so Linux is the oldest on offer.
          - { runner: ubuntu-22.04, name: linux-x86_64 }
          - { runner: ubuntu-22.04-arm, name: linux-aarch64 }
          - { runner: macos-15, name: macos-aarch64 }
          - { runner: windows-2025, name: windows-x86_64, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      PROGRAM: grundy${{ matrix.suffix }}
      ARCHIVE: grundy-${{ matrix.name }}.tar.gz
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - run: cargo build --release --locked
      - run: '"target/release/$PROGRAM" test games'
      - run: tar --create --gzip --file "$ARCHIVE" LICENSE README.md docs -C target/release "$PROGRAM"
      - uses: actions/upload-artifact@v4
        with:
          name: download-${{ matrix.name }}
          path: ${{ env.ARCHIVE }}

  wheel:
    if: startsWith(github.ref, 'refs/tags/')
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, name: linux-x86_64 }
          - { runner: ubuntu-24.04-arm, name: linux-aarch64 }
          - { runner: macos-15, name: macos-aarch64 }
          - { runner: windows-2025, name: windows-x86_64 }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.10"
      # On Linux it builds in a container with an old C library, so that the wheel installs on a cluster too.
      - uses: PyO3/maturin-action@v1
        with:
          working-directory: python
          rust-toolchain: stable
          manylinux: 2_28
          args: --release --out dist
      - run: pip install --no-index python/dist/*.whl
      - run: grundy test games
      - run: python -c 'import grundy; assert grundy.Session().eval("grundy(dim(n))", n=16) == 5'
      - uses: actions/upload-artifact@v4
        with:
          name: download-wheel-${{ matrix.name }}
          path: python/dist/*.whl

  release:
    needs: [page, program, wheel]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: download-*
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
