# Builds once, and works in eight jobs with no storage but artifacts.
include:
  - component: $CI_SERVER_FQDN/example/mutare/mutare@v0.2.0 # CHANGE: where mutare is released
    inputs:
      # CHANGE: the archive of one of mutare's releases, and its checksum
      url: https://example.invalid/mutare/releases/download/v0.2.0/mutare-cli-v0.2.0-x86_64-unknown-linux-gnu.tar.gz
      sha256: CHANGE
      shards: 8
      report-options: --min-score 80
