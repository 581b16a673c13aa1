//! The variables that open a store or hold a CI job's identity. No child gets them unasked.

use std::collections::BTreeSet;

const CLOUD_PREFIXES: [&str; 4] = ["AWS_", "AZURE_", "CLOUDSDK_AUTH_", "GOOGLE_"];
const SECRETS: [&str; 8] =
    ["CONNECTION_STRING", "CRED", "KEY", "PASSWORD", "SAS", "SECRET", "SERVICE_ACCOUNT", "TOKEN"];
const OTHER_PREFIXES: [&str; 12] = [
    "ACTIONS_ID_TOKEN_REQUEST_",
    "ACTIONS_RUNTIME_TOKEN",
    "BITBUCKET_STEP_OIDC_TOKEN",
    "BUILDKITE_AGENT_ACCESS_TOKEN",
    "CIRCLE_OIDC_TOKEN",
    "CI_JOB_JWT",
    "GITLAB_OIDC_TOKEN",
    "IDENTITY_HEADER",
    "MSI_SECRET",
    "SIGSTORE_ID_TOKEN",
    "SYSTEM_ACCESSTOKEN",
    "SYSTEM_OIDCREQUESTURI",
];

/// The names of the credentials in this process's environment.
pub(super) fn present() -> BTreeSet<String> {
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    names.filter(|name| is_a_credential(name)).collect()
}

fn is_a_credential(name: &str) -> bool {
    let starts_with_any = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    // An API key is for some service that the project uses, and opens no store.
    let is_secret = SECRETS.iter().any(|word| name.contains(word)) && !name.ends_with("API_KEY");
    starts_with_any(&CLOUD_PREFIXES) && is_secret || starts_with_any(&OTHER_PREFIXES)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_and_tokens_are_credentials_and_settings_are_not() {
        let withheld = "AWS_ACCESS_KEY_ID AWS_WEB_IDENTITY_TOKEN_FILE AWS_CONTAINER_CREDENTIALS_FULL_URI \
            AZURE_STORAGE_SAS_KEY GOOGLE_SERVICE_ACCOUNT_PATH ACTIONS_ID_TOKEN_REQUEST_URL CI_JOB_JWT_V2";
        assert_eq!(withheld.split_whitespace().find(|name| !is_a_credential(name)), None);
        let passed = ["AWS_REGION", "AWS_CA_BUNDLE", "GOOGLE_MAPS_API_KEY", "DATABASE_URL", "CI"];
        assert_eq!(passed.into_iter().find(|name| is_a_credential(name)), None);
    }
}
