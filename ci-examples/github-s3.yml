# One job plans, and workers share the plan through a bucket. Make `report` the required check.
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
  ROLE: arn:aws:iam::123456789012:role/mutare # CHANGE: a role that may list, get and put there

jobs:
  plan:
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
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ env.ROLE }}
          aws-region: ${{ env.AWS_REGION }}
      - name: Build, probe and split
        id: plan
        run: |
          run=$(mutare plan --store "$STORE")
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
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ env.ROLE }}
          aws-region: ${{ env.AWS_REGION }}
      # With exec, cancelling the job signals mutare itself, which publishes what it has.
      - name: Take shards
        env:
          RUN: ${{ needs.plan.outputs.run }}
        run: exec mutare work --store "$STORE" --run "$RUN"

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
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ env.ROLE }}
          aws-region: ${{ env.AWS_REGION }}
      # If planning failed, RUN is empty, and that is refused.
      - name: Merge the shards, and fail if one is missing
        env:
          RUN: ${{ needs.plan.outputs.run }}
        run: mutare-reduce "$STORE" --run "$RUN" --source . # add a gate with --min-score 80
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: mutation-report
          path: mutare.out
          overwrite: true
