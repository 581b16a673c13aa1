# For other repositories to call: one job builds and plans, a matrix works, and `report` is the check.
name: mutare

on:
  workflow_call:
    inputs:
      shards: { type: number, default: 4, description: How many jobs work }
      min-score: { type: string, description: Fail below this score }
      directory: { type: string, default: ., description: The project's folder }
      options: { type: string, description: "More options of `mutare plan`, separated by spaces" }
      work-options: { type: string, description: "More options of `mutare work`, such as the same `--confinement`" }
      setup: { type: string, description: Commands that install what the build and the tests need }
      runs-on: { type: string, default: ubuntu-latest }
      name: { type: string, default: mutare, description: Tells several uses in one repository apart }
      sha256: { type: string, description: "The checksum of mutare's archive, in place of the published one" }

permissions:
  contents: read

jobs:
  plan:
    runs-on: ${{ inputs.runs-on }}
    outputs:
      shards: ${{ steps.mutare.outputs.shards }}
    # The project lies beside the action, which would otherwise be among the files that are measured.
    steps: &steps
      - uses: actions/checkout@v5
        with:
          path: project
          fetch-depth: ${{ github.job == 'plan' && '0' || '1' }} # --since needs the merge base
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          repository: ${{ job.workflow_repository }}
          ref: ${{ job.workflow_sha }}
          sparse-checkout: action
          path: mutare
          persist-credentials: false
      - if: inputs.setup && github.job != 'report'
        working-directory: project
        env:
          SETUP: ${{ inputs.setup }}
        run: bash -eo pipefail -c "$SETUP"
      - id: mutare
        uses: ./mutare
        with:
          stage: ${{ github.job }}
          shard: ${{ matrix.shard }}
          shards: ${{ inputs.shards }}
          min-score: ${{ inputs.min-score }}
          repository-directory: project
          directory: ${{ inputs.directory }}
          options: ${{ github.job == 'plan' && inputs.options || github.job == 'work' && inputs.work-options || '' }}
          name: ${{ inputs.name }}
          repository: ${{ job.workflow_repository }}
          sha256: ${{ inputs.sha256 }}

  work:
    needs: plan
    runs-on: ${{ inputs.runs-on }}
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(needs.plan.outputs.shards) }}
    steps: *steps

  report:
    needs: work
    # GitHub counts a skipped check as passed, so this job must run whatever became of the others.
    if: always()
    runs-on: ${{ inputs.runs-on }}
    steps: *steps
