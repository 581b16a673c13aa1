# Measures only the lines that a pull request changes. Make `changed-lines` the required check.
name: mutation testing of changes

on:
  pull_request:

permissions:
  contents: read

concurrency:
  group: mutare-${{ github.ref }}
  cancel-in-progress: true

env:
  MUTARE_GIT: https://example.invalid/mutare.git # CHANGE: the repository to install mutare from

jobs:
  changed-lines:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # --since needs the merge base
          persist-credentials: false
      - name: Install mutare
        run: cargo install --locked --git "$MUTARE_GIT" mutare-cli
      # CHANGE: the score to demand. For a project in a subfolder, add its name and --path-prefix.
      - name: Mutate the changed lines, and annotate the survivors
        env:
          BASE: origin/${{ github.base_ref }}
        run: exec mutare run --since "$BASE" --min-score 80 --format github,markdown,html
      - name: Put the summary on the job's page
        if: ${{ !cancelled() && hashFiles('mutare.out/report.md') != '' }}
        run: cat mutare.out/report.md >>"$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: mutation-report
          path: mutare.out
          overwrite: true
