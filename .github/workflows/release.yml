# For a tag such as v0.2.0: builds and tests the programs on each platform, and publishes them.
name: release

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
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    container:
      image: rust:1.95-bookworm # fixes the oldest glibc that the programs are sure to run on
      options: --init # reaps the processes that tests orphan
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build
        run: cargo build --locked --release --target "$TARGET"
      - name: Pack, and refuse a tag that is not the version
        run: |
          .ci/archive "target/$TARGET/release" "$TARGET" dist
          ls "dist/mutare-cli-$GITHUB_REF_NAME-$TARGET.tar.gz"
      - name: Test on this platform
        run: cargo test --locked --workspace
      - name: Measure the example with the packed programs
        run: |
          tar -xzf dist/*.tar.gz -C "$CARGO_HOME" bin
          cargo mutare examples/shipping --shard 1/1 --store "$RUNNER_TEMP/store"
          mutare-reduce "$RUNNER_TEMP/store" --min-score 90
          mutare audit mutare.out/report.cbor examples/shipping --by-edit --sample 10
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
          overwrite: true

  # A job of its own, so that no build runs with the right to publish.
  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
      REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Publish the archives, with their checksums and how to install them
        run: |
          (cd dist && sha256sum --check ./*.sha256)
          cat >notes.md <<END
          ~~~sh
          cargo binstall mutare-cli --git $REPOSITORY --pkg-url '$REPOSITORY/releases/download/v{ version }/{ name }-v{ version }-{ target }.tar.gz'
          ~~~

          ~~~text
          $(cat dist/*.sha256)
          ~~~
          END
          gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --notes-file notes.md
