# Builds once, and works in eight jobs with no storage but artifacts. Make `mutare / report` the required check.
on:
  pull_request:
  push:
    branches: [main]
jobs:
  mutare:
    uses: example/mutare/.github/workflows/mutare.yml@v0.2.0 # CHANGE: where mutare is released
    with:
      shards: 8
      min-score: 80
