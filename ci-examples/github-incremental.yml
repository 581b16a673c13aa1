# Gates each pull request on the whole project, and measures only what it can have changed since main.
# Make `whole-project` the required check, and protect this file with a ruleset or CODEOWNERS.
name: mutation testing of the whole project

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
  whole-project:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install mutare
        run: |
          archive=$(mktemp)
          curl --fail --silent --show-error --location --retry 3 --output "$archive" "$MUTARE_URL"
          echo "$MUTARE_SHA256  $archive" | sha256sum --check
          tar -xzf "$archive" -C "${CARGO_HOME:-$HOME/.cargo}" bin
      # A pull request can read main's caches. GitHub never gives main one that a pull request wrote.
      - name: Fetch main's last results
        uses: actions/cache/restore@v4
        with:
          path: ${{ runner.temp }}/main
          key: mutare-main-${{ github.sha }}
          restore-keys: mutare-main-
      # CHANGE: the least score
      - name: Measure what can have changed
        run: exec mutare run --reuse-from "$RUNNER_TEMP/main" --store "$RUNNER_TEMP/new" --min-score 80 --format markdown,html

      # The new store has all that it took over, so the cache never holds more than one run.
      - name: Make these results main's
        id: results
        if: ${{ !cancelled() && github.event_name == 'push' }}
        run: test -d "$RUNNER_TEMP/new" && rm -rf "$RUNNER_TEMP/main" && mv "$RUNNER_TEMP/new" "$RUNNER_TEMP/main"
      - if: ${{ !cancelled() && steps.results.outcome == 'success' }}
        uses: actions/cache/save@v4
        with:
          path: ${{ runner.temp }}/main
          key: mutare-main-${{ github.sha }}-${{ github.run_attempt }}
      - name: Put the summary on the job's page
        if: ${{ !cancelled() && hashFiles('mutare.out/report.md') != '' }}
        run: cat mutare.out/report.md >>"$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: mutation-report
          path: mutare.out
          overwrite: true
