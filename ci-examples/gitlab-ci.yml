# Four jobs and no storage but artifacts. A failed job fails the pipeline; retry it, and the report
# follows by itself.
variables:
  # CHANGE: the archive of one of mutare's releases, and its checksum
  MUTARE_URL: https://example.invalid/mutare/releases/download/v0.2.0/mutare-cli-v0.2.0-x86_64-unknown-linux-gnu.tar.gz
  MUTARE_SHA256: CHANGE

stages: [mutate, report]

.mutare:
  image: rust:1.95 # one exact compiler, or the shards will not merge
  before_script:
    - |
      if ! command -v mutare; then
        archive=$(mktemp)
        curl --fail --silent --show-error --location --retry 3 --output "$archive" "$MUTARE_URL"
        echo "$MUTARE_SHA256  $archive" | sha256sum --check
        tar -xzf "$archive" -C "${CARGO_HOME:-$HOME/.cargo}" bin
      fi

mutate:
  extends: .mutare
  stage: mutate
  parallel: 4
  script:
    - mutare run --shard auto --store shards
  retry:
    max: 2
    when: [runner_system_failure, stuck_or_timeout_failure]
  artifacts:
    paths: [shards]
    expire_in: 1 week

mutation-report:
  extends: .mutare
  stage: report
  script:
    - mutare-reduce shards --source . # add a gate with --min-score 80
  artifacts:
    when: always
    paths: [mutare.out]
