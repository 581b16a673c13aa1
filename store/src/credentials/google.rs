//! Google's workload identity federation: a file of the type `external_account`.

use std::collections::BTreeMap;
use std::fs;
use std::time::{Duration, SystemTime};

use object_store::gcp::GcpCredential;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Exchange, Provider, Variables, post_form, renewing, send, unexpected};
use crate::Failure;

const SCOPE: &str = "https://www.googleapis.com/auth/cloud-platform";

#[derive(Deserialize)]
struct ExternalAccount {
    audience: String,
    subject_token_type: String,
    token_url: String,
    service_account_impersonation_url: Option<String>,
    credential_source: Source,
}

/// Where the job's own token is.
#[derive(Deserialize)]
struct Source {
    file: Option<String>,
    url: Option<String>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    #[serde(default)]
    format: Value,
    /// Set for the keys of another cloud's machine.
    environment_id: Option<String>,
}

#[derive(Deserialize)]
struct Federated {
    access_token: String,
    expires_in: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Impersonated {
    access_token: String,
    expire_time: String,
}

/// `None` for a file of any other type, which `object_store` then reads or refuses.
pub(crate) fn of_an_external_account(
    variables: &Variables,
) -> Result<Option<Provider<GcpCredential>>, &'static str> {
    let file =
        variables.get("GOOGLE_APPLICATION_CREDENTIALS").and_then(|it| fs::read_to_string(it).ok());
    let file =
        file.and_then(|it| serde_json::from_str::<Value>(it.trim_start_matches('\u{feff}')).ok());
    let Some(file) = file.filter(|it| it["type"] == "external_account") else { return Ok(None) };
    let account =
        ExternalAccount::deserialize(file).map_err(|_| "the external account lacks a field")?;
    let Source { file, url, environment_id, .. } = &account.credential_source;
    if environment_id.is_some() || file.is_none() && url.is_none() {
        return Err("the external account's `credential_source` must be a `file` or a `url`");
    }
    Ok(Some(renewing(account)))
}

impl Source {
    async fn token(&self) -> Result<String, Failure> {
        let text = match &self.file {
            Some(file) => fs::read_to_string(file)?,
            None => {
                let headers = self.headers.iter();
                let url = self.url.as_deref().unwrap_or_default();
                send(url, |client, url| {
                    headers.fold(client.get(url), |get, (name, value)| get.header(name, value))
                })
                .await?
            }
        };
        match self.format["subject_token_field_name"]
            .as_str()
            .filter(|_| self.format["type"] == "json")
        {
            None => Ok(text.trim().to_owned()),
            Some(field) => {
                let answer: Value = serde_json::from_str(&text).map_err(unexpected)?;
                answer[field].as_str().map(str::to_owned).ok_or_else(|| unexpected(()))
            }
        }
    }
}

#[async_trait::async_trait]
impl Exchange for ExternalAccount {
    type Keys = GcpCredential;

    async fn exchange(&self) -> Result<(GcpCredential, SystemTime), Failure> {
        let fields = [
            ("grant_type", "urn:ietf:params:oauth:grant-type:token-exchange"),
            ("requested_token_type", "urn:ietf:params:oauth:token-type:access_token"),
            ("scope", SCOPE),
            ("audience", &self.audience),
            ("subject_token_type", &self.subject_token_type),
            ("subject_token", &self.credential_source.token().await?),
        ];
        let Federated { access_token, expires_in } =
            serde_json::from_str(&post_form(&self.token_url, &fields).await?)
                .map_err(unexpected)?;
        let Some(url) = &self.service_account_impersonation_url else {
            let expiry = SystemTime::now() + Duration::from_secs(expires_in.into());
            return Ok((GcpCredential { bearer: access_token }, expiry));
        };
        let answer = send(url, |client, url| {
            let request = client
                .post(url)
                .bearer_auth(access_token)
                .header("content-type", "application/json");
            request.body(json!({"scope": [SCOPE]}).to_string())
        });
        let Impersonated { access_token, expire_time } =
            serde_json::from_str(&answer.await?).map_err(unexpected)?;
        Ok((
            GcpCredential { bearer: access_token },
            humantime::parse_rfc3339(&expire_time).map_err(unexpected)?,
        ))
    }
}
