# A GitLab component: one job builds and plans, several work, and the last is the check.
spec:
  inputs:
    url: { default: "", description: "The archive of a release of mutare, unless the image has it" }
    sha256: { default: "", description: That archive's checksum }
    image: { default: "rust:1.95", description: One exact toolchain for all the jobs }
    stage: { default: test }
    shards: { type: number, default: 4, description: How many jobs work }
    directory: { default: ., description: The project's folder }
    options: { default: "", description: "More options of `mutare plan`, separated by spaces" }
    report-options: { default: "", description: "More options of `mutare reduce`, such as `--min-score 80`" }
    name: { default: mutare, description: Tells several uses in one pipeline apart }
---
.$[[ inputs.name ]]:
  stage: $[[ inputs.stage ]]
  image: $[[ inputs.image ]]
  variables:
    MUTARE_URL: $[[ inputs.url ]]
    MUTARE_SHA256: $[[ inputs.sha256 ]]
    PROJECT: $[[ inputs.directory ]]
    FOLDER: $[[ inputs.name ]].out
  before_script:
    - |
      set -f
      if ! command -v mutare; then
        archive=$(mktemp)
        curl --fail --silent --show-error --location --retry 3 --output "$archive" "$MUTARE_URL"
        echo "$MUTARE_SHA256  $archive" | sha256sum --check
        mkdir -p "${CARGO_HOME:-$HOME/.cargo}"
        tar -xzf "$archive" -C "${CARGO_HOME:-$HOME/.cargo}" bin
        export PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"
      fi
  retry:
    max: 2
    when: [runner_system_failure, stuck_or_timeout_failure]

$[[ inputs.name ]]-plan:
  extends: .$[[ inputs.name ]]
  variables:
    OPTIONS: $[[ inputs.options ]]
  script:
    - mutare plan "$PROJECT" --bundle --shards $[[ inputs.shards ]] --store "$FOLDER/store" --reuse-from "$FOLDER/earlier" $OPTIONS
  cache:
    key: $[[ inputs.name ]]-$CI_COMMIT_REF_SLUG
    fallback_keys: ["$[[ inputs.name ]]-$CI_DEFAULT_BRANCH"]
    paths: ["$[[ inputs.name ]].out/earlier"]
    policy: pull
  artifacts:
    paths: ["$[[ inputs.name ]].out/store"]
    expire_in: 1 week

$[[ inputs.name ]]-work:
  extends: .$[[ inputs.name ]]
  needs: ["$[[ inputs.name ]]-plan"]
  parallel: $[[ inputs.shards ]]
  script:
    - mutare work "$PROJECT" --bundle --shard "${CI_NODE_INDEX:-1}/${CI_NODE_TOTAL:-1}" --store "$FOLDER/store"
    - rm -rf "$FOLDER/store/blobs" "$FOLDER/store/bundles"
  artifacts:
    paths: ["$[[ inputs.name ]].out/store"]
    expire_in: 1 week

$[[ inputs.name ]]-report:
  extends: .$[[ inputs.name ]]
  needs: ["$[[ inputs.name ]]-work"]
  variables:
    OPTIONS: $[[ inputs.report-options ]]
  script:
    - rm -rf "$FOLDER/earlier" && cp -R "$FOLDER/store" "$FOLDER/earlier"
    - mutare reduce "$FOLDER/store" --source "$PROJECT" --path-prefix "$PROJECT" --out "$FOLDER/report" --format junit,cobertura,markdown,html $OPTIONS
  cache:
    key: $[[ inputs.name ]]-$CI_COMMIT_REF_SLUG
    paths: ["$[[ inputs.name ]].out/earlier"]
    policy: push
    when: always
  artifacts:
    when: always
    paths: ["$[[ inputs.name ]].out/report"]
    reports:
      junit: $[[ inputs.name ]].out/report/report.junit.xml
      coverage_report:
        coverage_format: cobertura
        path: $[[ inputs.name ]].out/report/report.cobertura.xml
