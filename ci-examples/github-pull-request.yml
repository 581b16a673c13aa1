# Measures only the lines that a pull request changes. Make `changed-lines` the required check, and
# protect this file with a ruleset or CODEOWNERS, since a branch can edit it.
name: mutation testing of changes

on:
  pull_request:

permissions:
  contents: read

concurrency:
  group: mutare-${{ github.ref }}
  cancel-in-progress: true

env:
  # CHANGE: the archive of one of mutare's releases, and its checksum
  MUTARE_URL: https://example.invalid/mutare/releases/download/v0.2.0/mutare-cli-v0.2.0-x86_64-unknown-linux-gnu.tar.gz
  MUTARE_SHA256: CHANGE

jobs:
  changed-lines:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # --since needs the merge base
          persist-credentials: false
      - name: Install mutare
        run: |
          archive=$(mktemp)
          curl --fail --silent --show-error --location --retry 3 --output "$archive" "$MUTARE_URL"
          echo "$MUTARE_SHA256  $archive" | sha256sum --check
          tar -xzf "$archive" -C "${CARGO_HOME:-$HOME/.cargo}" bin
      # The base's settings judge the branch, which therefore cannot loosen them.
      # CHANGE: the least score, if those set none. For a project in a subfolder, add its name and --path-prefix.
      - name: Mutate the changed lines, and annotate the survivors
        env:
          BASE: origin/${{ github.base_ref }}
        run: |
          settings=$RUNNER_TEMP/mutare.toml shards=$RUNNER_TEMP/shards
          : >"$settings"
          if [ -n "$(git ls-tree "$BASE" mutare.toml)" ]; then
            git show "$BASE:./mutare.toml" >"$settings"
          fi
          mutare run --since "$BASE" --config "$settings" --shard 1/1 --store "$shards" || [ $? = 4 ]
          # The reducer can raise the settings' minimum, and cannot lower it.
          exec mutare-reduce "$shards" --source . --min-score 80 --format github,markdown,html

      - name: Put the summary on the job's page
        if: ${{ !cancelled() && hashFiles('mutare.out/report.md') != '' }}
        run: cat mutare.out/report.md >>"$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: mutation-report
          path: mutare.out
          overwrite: true
