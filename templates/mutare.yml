# A GitLab component: one job builds and plans, several work, and the last is the check.
spec:
  inputs:
    url: { default: "", description: "The archive of a release of mutare, unless the image has it" }
    sha256: { default: "", description: That archive's checksum }
    image: { default: "rust:1.95", description: One exact toolchain for all the jobs }
    stage: { default: test }
    shards: { type: number, default: 4, description: "How many jobs work; GitLab lets the report wait for at most 50" }
    directory: { default: ., description: The project's folder }
    options: { default: "", description: "More options of `mutare plan`, separated by spaces" }
    work-options: { default: "", description: "More options of `mutare work`, such as the same `--confinement`" }
    report-options: { default: "", description: "More options of `mutare reduce`, such as `--min-score 80`" }
    rules:
      type: array
      default: [{ if: $CI_PIPELINE_SOURCE != "merge_request_event" }]
      description: Give those of your other tests, if they run in merge request pipelines
    name: { default: mutare, description: Tells several uses in one pipeline apart }
---
.$[[ inputs.name ]]:
  stage: $[[ inputs.stage ]]
  image: $[[ inputs.image ]]
  rules: $[[ inputs.rules ]]
  variables:
    MUTARE_URL: $[[ inputs.url ]]
    MUTARE_SHA256: $[[ inputs.sha256 ]]
    MUTARE_CI_PROJECT: $[[ inputs.directory ]]
    MUTARE_CI_FOLDER: $[[ inputs.name ]].out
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
    MUTARE_CI_OPTIONS: $[[ inputs.options ]]
  script:
    - mutare plan "$MUTARE_CI_PROJECT" --bundle --shards $[[ inputs.shards ]] --store "$MUTARE_CI_FOLDER/store" --reuse-from "$MUTARE_CI_FOLDER/earlier" $MUTARE_CI_OPTIONS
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
  variables:
    MUTARE_CI_OPTIONS: $[[ inputs.work-options ]]
  script:
    - mutare work "$MUTARE_CI_PROJECT" --bundle --shard "${CI_NODE_INDEX:-1}/${CI_NODE_TOTAL:-1}" --store "$MUTARE_CI_FOLDER/store" $MUTARE_CI_OPTIONS
  artifacts:
    when: always
    paths: ["$[[ inputs.name ]].out/store"]
    exclude: ["$[[ inputs.name ]].out/store/{blobs,bundles}/**/*"]
    expire_in: 1 week

$[[ inputs.name ]]-report:
  extends: .$[[ inputs.name ]]
  needs: ["$[[ inputs.name ]]-work"]
  when: always # an incomplete report says what is left
  variables:
    MUTARE_CI_OPTIONS: $[[ inputs.report-options ]]
  script:
    - rm -rf "$MUTARE_CI_FOLDER/earlier" && cp -R "$MUTARE_CI_FOLDER/store" "$MUTARE_CI_FOLDER/earlier"
    - mutare reduce "$MUTARE_CI_FOLDER/store" --source "$MUTARE_CI_PROJECT" --path-prefix "$MUTARE_CI_PROJECT" --out "$MUTARE_CI_FOLDER/report" --format junit,cobertura,markdown,html $MUTARE_CI_OPTIONS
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
