# For a tag: measure the source tarball, audit the report on another machine, and attest both files.
name: release audit

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  # CHANGE: the archive of one of mutare's releases, and its checksum
  MUTARE_URL: https://example.invalid/mutare/releases/download/v0.2.0/mutare-cli-v0.2.0-x86_64-unknown-linux-gnu.tar.gz
  MUTARE_SHA256: CHANGE

jobs:
  mutate:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - &install-mutare
        name: Install mutare
        run: |
          archive=$(mktemp)
          curl --fail --silent --show-error --location --retry 3 --output "$archive" "$MUTARE_URL"
          echo "$MUTARE_SHA256  $archive" | sha256sum --check
          tar -xzf "$archive" -C "${CARGO_HOME:-$HOME/.cargo}" bin
      - name: Unpack the source as it is released
        run: |
          git archive --prefix=source/ --output="$RUNNER_TEMP/source.tar.gz" HEAD
          tar -xzf "$RUNNER_TEMP/source.tar.gz" -C "$RUNNER_TEMP"
      - name: Measure one shard
        working-directory: ${{ runner.temp }}/source
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: exec mutare run --shard "$SHARD" --store ../shards
      # Only a finished shard is uploaded, and it replaces an earlier one, so nothing is there twice.
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shards
          overwrite: true

  audit:
    needs: mutate
    # GitHub counts a skipped check as passed, so this job must run whatever became of the others.
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - *install-mutare
      - name: Unpack the source as it is released
        run: |
          git archive --prefix=source/ --output="$RUNNER_TEMP/source.tar.gz" HEAD
          tar -xzf "$RUNNER_TEMP/source.tar.gz" -C "$RUNNER_TEMP"
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          path: ${{ runner.temp }}/shards
      - name: Merge the shards, each attempt exactly once
        working-directory: ${{ runner.temp }}/source
        run: mutare-reduce ../shards --deny-duplicates --source . --out ../release
      - name: Measure a sample again
        working-directory: ${{ runner.temp }}/source
        run: |
          mutare audit ../release/report.cbor --sample 200
          cp ../source.tar.gz ../release/
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: ${{ runner.temp }}/release
          overwrite: true

  # A job of its own, so that no test runs with the right to sign.
  attest:
    needs: audit
    runs-on: ubuntu-latest
    permissions:
      id-token: write
      attestations: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
      - uses: actions/attest-build-provenance@v3
        with:
          subject-path: |
            report.cbor
            source.tar.gz
