# Four jobs and no storage but artifacts. Make `report` the required check.
name: mutation testing

on:
  pull_request:
  push:
    branches: [main]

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
      - name: Take up what an earlier attempt of this job finished
        if: github.run_attempt > 1
        uses: actions/download-artifact@v5
        with:
          pattern: shard-${{ matrix.shard }}-*
          merge-multiple: true
          path: ${{ runner.temp }}/shards
      # With exec, cancelling the job signals mutare itself, which publishes what it has.
      - name: Measure one shard
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: exec mutare run --shard "$SHARD" --store "$RUNNER_TEMP/shards"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}-${{ github.run_attempt }}
          path: ${{ runner.temp }}/shards

  report:
    needs: mutate
    # GitHub counts a skipped check as passed, so this job must run whatever became of the others.
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - *install-mutare
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          path: ${{ runner.temp }}/shards
      - name: Merge the shards, and fail if one is missing
        run: mutare-reduce "$RUNNER_TEMP/shards" --source . # add a gate with --min-score 80
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: mutation-report
          path: mutare.out
          overwrite: true
