//! A role of AWS, taken on with the identity token of a GitHub Actions job.
//!
//! Keys that a step has fetched beforehand expire after an hour, and a token in a file sooner.

use std::time::SystemTime;

use object_store::aws::AwsCredential;
use serde::Deserialize;

use super::{Exchange, Provider, Variables, post_form, renewing, send, unexpected};
use crate::Failure;

struct Role {
    arn: String,
    session: String,
    service: String,
    token_url: String,
    request_token: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Answer {
    assume_role_with_web_identity_result: Granted,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Granted {
    credentials: Keys,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Keys {
    access_key_id: String,
    secret_access_key: String,
    session_token: String,
    expiration: String,
}

#[derive(Deserialize)]
struct Token {
    value: String,
}

/// `None` unless a role is named, the job may ask for a token, and there is no other way to keys.
pub(crate) fn of_a_github_job(variables: &Variables) -> Option<Provider<AwsCredential>> {
    if variables.get("AWS_ACCESS_KEY_ID").or(variables.get("AWS_WEB_IDENTITY_TOKEN_FILE")).is_some()
    {
        return None;
    }
    let region =
        variables.get("AWS_REGION").or(variables.get("AWS_DEFAULT_REGION")).unwrap_or("us-east-1");
    let usual = format!("https://sts.{region}.amazonaws.com");
    Some(renewing(Role {
        arn: variables.get("AWS_ROLE_ARN")?.to_owned(),
        session: variables.get("AWS_ROLE_SESSION_NAME").unwrap_or("mutare").to_owned(),
        service: variables.get("AWS_ENDPOINT_URL_STS").map_or(usual, str::to_owned),
        token_url: variables.get("ACTIONS_ID_TOKEN_REQUEST_URL")?.to_owned(),
        request_token: variables.get("ACTIONS_ID_TOKEN_REQUEST_TOKEN")?.to_owned(),
    }))
}

#[async_trait::async_trait]
impl Exchange for Role {
    type Keys = AwsCredential;

    async fn exchange(&self) -> Result<(AwsCredential, SystemTime), Failure> {
        let answer = send(&self.token_url, |client, mut url| {
            url.query_pairs_mut().append_pair("audience", "sts.amazonaws.com");
            client.get(url).bearer_auth(&self.request_token)
        });
        let token: Token = serde_json::from_str(&answer.await?).map_err(unexpected)?;
        let fields = [
            ("Action", "AssumeRoleWithWebIdentity"),
            ("Version", "2011-06-15"),
            ("RoleArn", &self.arn),
            ("RoleSessionName", &self.session),
            ("WebIdentityToken", &token.value),
        ];
        let answer: Answer = quick_xml::de::from_str(&post_form(&self.service, &fields).await?)
            .map_err(unexpected)?;
        let Keys { access_key_id, secret_access_key, session_token, expiration } =
            answer.assume_role_with_web_identity_result.credentials;
        let keys = AwsCredential {
            key_id: access_key_id,
            secret_key: secret_access_key,
            token: Some(session_token),
        };
        Ok((keys, humantime::parse_rfc3339(&expiration).map_err(unexpected)?))
    }
}
