# One job builds and plans, and workers share both through a bucket. Make `report` the required check.
name: mutation testing

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  id-token: write

env:
  # CHANGE: the archive of one of mutare's releases, and its checksum
  MUTARE_URL: https://example.invalid/mutare/releases/download/v0.2.0/mutare-cli-v0.2.0-x86_64-unknown-linux-gnu.tar.gz
  MUTARE_SHA256: CHANGE
  STORE: s3://my-bucket/mutare/${{ github.sha }} # CHANGE: the bucket
  AWS_REGION: us-east-1 # CHANGE: its region
  # mutare takes this role on with the job's identity token, and again before the keys expire.
  AWS_ROLE_ARN: arn:aws:iam::123456789012:role/mutare # CHANGE: a role that may list, get and put there

jobs:
  plan:
    # A pull request from a fork gets no identity token. `report` measures it alone.
    if: github.event_name != 'pull_request' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    outputs:
      run: ${{ steps.plan.outputs.run }}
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
      - name: Build, probe and split
        id: plan
        run: |
          run=$(mutare plan --bundle --store "$STORE")
          echo "run=$run" >> "$GITHUB_OUTPUT"

  work:
    needs: plan
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        worker: [1, 2, 3, 4] # any number: each takes shards until none is left
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - *install-mutare
      # With exec, cancelling the job signals mutare itself, which publishes what it has.
      - name: Take shards
        env:
          RUN: ${{ needs.plan.outputs.run }}
        run: exec mutare work --bundle --store "$STORE" --run "$RUN"

  report:
    needs: [plan, work]
    # GitHub counts a skipped check as passed, so this job must run whatever became of the others.
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - *install-mutare
      # If planning failed, RUN is empty, and that is refused.
      - name: Merge the shards, and fail if one is missing
        if: needs.plan.result != 'skipped'
        env:
          RUN: ${{ needs.plan.outputs.run }}
        run: mutare-reduce "$STORE" --run "$RUN" --source . # add a gate with --min-score 80
      - name: Measure without the bucket
        if: needs.plan.result == 'skipped'
        run: exec mutare run # add the same gate
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: mutation-report
          path: mutare.out
          overwrite: true
