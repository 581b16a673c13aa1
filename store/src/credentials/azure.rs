//! The variables that Azure's own tools read, under the names that `object_store` has for them.

use super::Variables;

const RENAMED: [(&str, &str); 3] = [
    ("AZURE_STORAGE_ACCOUNT", "AZURE_STORAGE_ACCOUNT_NAME"),
    ("AZURE_STORAGE_KEY", "AZURE_STORAGE_ACCOUNT_KEY"),
    ("AZURE_STORAGE_SERVICE_ENDPOINT", "AZURE_STORAGE_ENDPOINT"),
];
const IN_A_CONNECTION_STRING: [(&str, &str); 5] = [
    ("AccountName", "AZURE_STORAGE_ACCOUNT_NAME"),
    ("AccountKey", "AZURE_STORAGE_ACCOUNT_KEY"),
    ("SharedAccessSignature", "AZURE_STORAGE_SAS_TOKEN"),
    ("BlobEndpoint", "AZURE_STORAGE_ENDPOINT"),
    ("UseDevelopmentStorage", "AZURE_STORAGE_USE_EMULATOR"),
];

/// A variable that has `object_store`'s own name wins over these.
pub(crate) fn translated(variables: &Variables) -> Vec<(String, String)> {
    let connection = variables.get("AZURE_STORAGE_CONNECTION_STRING").unwrap_or_default();
    let setting = |key: &str| {
        let mut settings = connection.split(';').filter_map(|it| it.trim().split_once('='));
        settings.find(|it| it.0.eq_ignore_ascii_case(key)).map(|it| it.1)
    };
    // A national cloud is named by its suffix alone.
    let endpoint = setting("AccountName").zip(setting("EndpointSuffix"));
    let endpoint = endpoint.map(|(account, suffix)| format!("https://{account}.blob.{suffix}"));
    let all = endpoint.as_deref().map(|it| ("AZURE_STORAGE_ENDPOINT", it)).into_iter();
    let all = all.chain(
        IN_A_CONNECTION_STRING.into_iter().filter_map(|(key, name)| Some((name, setting(key)?))),
    );
    let all = all.chain(
        RENAMED.into_iter().filter_map(|(theirs, name)| Some((name, variables.get(theirs)?))),
    );
    all.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}
