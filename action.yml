name: mutare
description: Mutation testing, in one job or as one stage of a matrix

inputs:
  stage:
    description: "`all` in a single job; or `plan`, `work` and `report` in three that follow one another"
    default: all
  directory:
    description: The project's folder
    default: .
  repository-directory:
    description: Where the repository is checked out, which `directory` starts from
    default: .
  options:
    description: More options of the stage's `mutare run`, `plan` or `work`, separated by spaces
  min-score:
    description: Fail below this score
  shards:
    description: For `plan` and `work`, how many jobs work
    default: "4"
  shard:
    description: For `work`, which of them this is, counting from 1
  name:
    description: Tells several uses in one repository apart
    default: mutare
  repository:
    description: Whose release of mutare is installed, unless it is on the path
    default: ${{ github.action_repository }}
  sha256:
    description: The checksum of that release's archive, in place of the one that is published beside it

outputs:
  shards:
    description: From `plan`, the numbers of the shards as a list for a matrix
    value: ${{ steps.prepare.outputs.shards }}

runs:
  using: composite
  steps:
    # A pull request can read the caches of its base, which never gets one that a pull request wrote.
    - if: inputs.stage == 'all' || inputs.stage == 'plan'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/${{ inputs.name }}/earlier
        key: ${{ inputs.name }}-results-${{ github.sha }}
        restore-keys: ${{ inputs.name }}-results-
    # Not merged here: two artifacts would write to a file of the same name at once.
    - uses: actions/download-artifact@v5
      with:
        pattern: ${{ inputs.name }}-documents-*
        path: ${{ runner.temp }}/${{ inputs.name }}/downloaded
    - if: inputs.stage == 'work'
      uses: actions/download-artifact@v5
      with:
        pattern: ${{ inputs.name }}-bundle
        path: ${{ runner.temp }}/${{ inputs.name }}/store
        merge-multiple: true

    - id: prepare
      shell: bash
      env:
        MUTARE_CI_FOLDER: ${{ runner.temp }}/${{ inputs.name }}
        SHARDS: ${{ inputs.shards }}
        REPOSITORY: ${{ inputs.repository }}
        SHA256: ${{ inputs.sha256 }}
      run: '"$GITHUB_ACTION_PATH/action/prepare"'
    # With exec, cancelling the job signals mutare itself, which publishes what it has.
    - shell: bash
      working-directory: ${{ inputs.repository-directory }}
      env:
        # Variables that start so are no input of a test, and keep no verdict from being reused.
        MUTARE_CI_FOLDER: ${{ runner.temp }}/${{ inputs.name }}
        MUTARE_CI_STAGE: ${{ inputs.stage }}
        MUTARE_CI_DIRECTORY: ${{ inputs.directory }}
        MUTARE_CI_SHARD: ${{ inputs.shard }}/${{ inputs.shards }}
        MUTARE_CI_MIN_SCORE: ${{ inputs.min-score }}
        MUTARE_CI_OPTIONS: ${{ inputs.options }}
      run: exec "$GITHUB_ACTION_PATH/action/measure"
    - id: collect
      if: always()
      shell: bash
      env:
        MUTARE_CI_FOLDER: ${{ runner.temp }}/${{ inputs.name }}
      run: '"$GITHUB_ACTION_PATH/action/collect"'

    - if: always() && inputs.stage != 'report'
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}-documents-${{ inputs.stage }}${{ inputs.shard }}-${{ github.run_attempt }}
        path: ${{ runner.temp }}/${{ inputs.name }}/earlier
        retention-days: 7
    - if: inputs.stage == 'plan'
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}-bundle
        path: ${{ runner.temp }}/${{ inputs.name }}/bundle
        if-no-files-found: ignore
        compression-level: 0
        retention-days: 7
        overwrite: true
    - if: always() && steps.collect.outputs.report
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}-report
        path: ${{ runner.temp }}/${{ inputs.name }}/report
        overwrite: true
    - if: always() && steps.collect.outputs.report && (github.event_name == 'push' || github.event_name == 'schedule')
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/${{ inputs.name }}/earlier
        key: ${{ inputs.name }}-results-${{ github.sha }}-${{ github.run_id }}-${{ github.run_attempt }}
