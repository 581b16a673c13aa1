//! Clients for the three clouds, set up by each one's usual variables.

use std::env;
use std::sync::Arc;

use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::azure::{AzureConfigKey, MicrosoftAzureBuilder};
use object_store::gcp::{GoogleCloudStorageBuilder, GoogleConfigKey};
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{ClientConfigKey, ObjectStore, RetryConfig};
use url::Url;

use crate::credentials::{Explained, Variables, amazon, azure, google};
use crate::download::install_tls;
use crate::redact::{self, Secrets};
use crate::{Failure, StoreError};

#[derive(Clone, Copy)]
pub(crate) enum Cloud {
    Amazon,
    Google,
    Azure,
}

impl Cloud {
    /// Sends no request. `overrides` stand in for variables of the environment.
    pub(crate) fn connect(
        self,
        url: &Url,
        overrides: &[(&str, &str)],
    ) -> Result<(Arc<dyn ObjectStore>, Secrets), StoreError> {
        let variables = self.variables(overrides);
        let secrets = Secrets::among(&variables.0);
        let unusable =
            |why: &str| StoreError::unusable(redact::url(url.as_str()), secrets.hide(why));
        let prefix =
            Path::from_url_path(url.path()).map_err(|error| unusable(&error.to_string()))?;
        install_tls();
        macro_rules! build {
            ($builder:ty, $key:ty, $credentials:expr) => {{
                // `retry` does retries and timeouts: a fixed limit would cut large documents off.
                let mut builder = <$builder>::new()
                    .with_url(url.as_str())
                    .with_retry(RetryConfig { max_retries: 0, ..RetryConfig::default() })
                    .with_config(<$key>::Client(ClientConfigKey::Timeout), "2h");
                for (name, value) in
                    variables.0.iter().filter(|it| variables.get(&it.0) == Some(&it.1))
                {
                    if let Ok(key) = name.to_ascii_lowercase().parse() {
                        check(name, value).map_err(|why| unusable(&format!("{name} {why}")))?;
                        builder = builder.with_config(key, value);
                    }
                }
                if let Some(credentials) = $credentials {
                    builder = builder.with_credentials(credentials);
                }
                // Only a built store tells which way to its keys it has chosen.
                builder.clone().build().and_then(|first| {
                    let (inner, secrets) = (first.credentials().clone(), secrets.clone());
                    let explained = Arc::new(Explained { inner, advice: self.advice(), secrets });
                    let store = builder.with_credentials(explained).build()?;
                    Ok(Arc::new(PrefixStore::new(store, prefix)) as _)
                })
            }};
        }
        let store = match self {
            Self::Amazon => {
                build!(AmazonS3Builder, AmazonS3ConfigKey, amazon::of_a_github_job(&variables))
            }
            Self::Google => {
                let external = google::of_an_external_account(&variables).map_err(unusable)?;
                build!(GoogleCloudStorageBuilder, GoogleConfigKey, external)
            }
            Self::Azure => build!(MicrosoftAzureBuilder, AzureConfigKey, None),
        };
        let store = store.map_err(|error| unusable(&Failure::of(&error, &secrets).to_string()))?;
        Ok((store, secrets))
    }

    fn advice(self) -> &'static str {
        match self {
            Self::Amazon => {
                "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_ROLE_ARN in a job that has an identity token"
            }
            Self::Google => "set GOOGLE_APPLICATION_CREDENTIALS or GOOGLE_SERVICE_ACCOUNT_KEY",
            Self::Azure => {
                "set AZURE_STORAGE_KEY, AZURE_STORAGE_SAS_TOKEN or AZURE_STORAGE_CONNECTION_STRING"
            }
        }
    }

    fn variables(self, overrides: &[(&str, &str)]) -> Variables {
        let starts: &[&str] = match self {
            Self::Amazon => &["AWS_", "ACTIONS_ID_TOKEN_REQUEST_"],
            Self::Google => &["GOOGLE_", "SERVICE_ACCOUNT"],
            Self::Azure => &["AZURE_", "IDENTITY_ENDPOINT"],
        };
        let set = env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
            .chain(overrides.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())))
            .filter(|(name, _)| starts.iter().any(|it| name.starts_with(it)));
        let set = Variables(set.collect());
        Variables([azure::translated(&set), set.0].concat())
    }
}

/// `object_store` panics on values that cannot go in a URL or a header.
fn check(name: &str, value: &str) -> Result<(), &'static str> {
    let is = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let web = |url: Url| matches!(url.scheme(), "http" | "https");
    if is(&["SERVICE_ACCOUNT_KEY", "CERTIFICATE"]) {
        Ok(())
    } else if value.contains(char::is_control) {
        Err("holds a line break or another control character")
    } else if is(&["ENDPOINT", "BASE_URL", "REGION", "ACCOUNT_NAME"])
        && !value.bytes().all(|byte| byte.is_ascii_graphic())
    {
        Err("holds a space or a character outside ASCII")
    } else if is(&["ENDPOINT", "BASE_URL"]) && !is(&["_USE_"]) && !Url::parse(value).is_ok_and(web)
    {
        Err("is not a URL that starts with https or http")
    } else {
        Ok(())
    }
}
