# Four jobs and no storage but artifacts. A failed job fails the pipeline; retry it, and the report
# follows by itself.
variables:
  MUTARE_GIT: https://example.invalid/mutare.git # CHANGE: the repository to install mutare from

stages: [mutate, report]

.mutare:
  image: rust:1.95 # one exact compiler, or the shards will not merge
  before_script:
    - command -v mutare || cargo install --locked --git "$MUTARE_GIT" mutare-cli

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
