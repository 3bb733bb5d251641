name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-22.04, platform: linux-x64, binary: problens }
          - { runner: ubuntu-22.04-arm, platform: linux-arm64, binary: problens }
          - { runner: macos-latest, platform: darwin-arm64, binary: problens }
          - { runner: windows-latest, platform: win32-x64, binary: problens.exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      PLATFORM: ${{ matrix.platform }}
      BINARY: ${{ matrix.binary }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup update stable && rustup default stable
      - run: cargo test --locked
      - run: cargo build --locked --release
      - name: Package the binary and the extension
        run: |
          mkdir dist
          cp LICENSE target/release/
          tar -czf "dist/problens-$PLATFORM.tar.gz" -C target/release "$BINARY" LICENSE
          node editors/vscode/package.mjs --server "target/release/$BINARY" \
            --target "$PLATFORM" --out "dist/problens-$PLATFORM.vsix"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
