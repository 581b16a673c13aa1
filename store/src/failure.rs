//! Why a request failed, in words that hold no secret.

use std::error::Error;
use std::{io, iter};

use object_store::client::HttpError;

use crate::redact::Secrets;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("{} (HTTP {status}{}{code})", meaning(*.status, .code), if .code.is_empty() { "" } else { " " })]
    Answer { status: u16, code: String },
    #[error("the connection failed: {0}")]
    Connection(String),
    #[error("the server stopped answering")]
    Stalled,
    #[error(
        "the endpoint is not https; to allow plain HTTP, set AWS_ALLOW_HTTP, AZURE_ALLOW_HTTP \
         or GOOGLE_ALLOW_HTTP to true"
    )]
    PlainHttp,
    #[error("there are no credentials, since asking for them gave: {cause}\nhint: {advice}")]
    NoCredentials { cause: Box<Self>, advice: &'static str },
    #[error("{0}")]
    Other(String),
}

fn meaning(status: u16, code: &str) -> &'static str {
    match status {
        _ if names_missing_bucket(code) => "the bucket does not exist",
        401 | 403 => "the credentials were refused",
        404 => "not found",
        507 => "the store is full",
        500.. => "the server keeps failing",
        _ => "the server refused",
    }
}

fn names_missing_bucket(code: &str) -> bool {
    matches!(code, "NoSuchBucket" | "ContainerNotFound")
}

/// An `io::Error` leaves the error that it wraps out of the chain of sources.
fn is_a_bad_certificate(error: &(dyn Error + 'static)) -> bool {
    match error.downcast_ref::<io::Error>().and_then(io::Error::get_ref) {
        Some(wrapped) => is_a_bad_certificate(wrapped),
        None => matches!(error.downcast_ref(), Some(rustls::Error::InvalidCertificate(_))),
    }
}

impl Failure {
    pub(crate) fn of(error: &(dyn Error + 'static), secrets: &Secrets) -> Self {
        let chain = || iter::successors(Some(error), |&error| error.source());
        if let Some(known) = chain().find_map(|error| error.downcast_ref::<Self>()) {
            return known.clone();
        }
        let text = error.to_string();
        let root = || secrets.hide(&chain().last().unwrap_or(error).to_string());
        let mut requests = chain().filter_map(|error| error.downcast_ref::<reqwest::Error>());
        match requests.next() {
            Some(request) if request.is_builder() && root().contains("scheme") => Self::PlainHttp,
            Some(request) if request.is_builder() || request.is_redirect() => Self::Other(root()),
            Some(_) if chain().any(is_a_bad_certificate) => Self::Other(root()),
            Some(_) => Self::Connection(root()),
            None if chain().any(|error| error.is::<HttpError>()) => Self::Connection(root()),
            None if chain().any(|error| error.is::<io::Error>()) => Self::Other(root()),
            None => Self::answer(&text).unwrap_or_else(|| Self::Other(secrets.hide(&text))),
        }
    }

    /// `object_store` gives the status only as text. Of the body, only the code is kept: the rest
    /// can echo keys and tokens.
    fn answer(text: &str) -> Option<Self> {
        let (_, answer) = text.split_once("status code: ")?;
        let code = answer.split_once("<Code>").map_or("", |(_, code)| code);
        let code = code.chars().take_while(char::is_ascii_alphanumeric).take(64).collect();
        Some(Self::Answer { status: answer.get(..3)?.parse().ok()?, code })
    }

    /// Whether the same request may yet succeed. A 409 is a race between two conditional writes.
    pub(crate) fn is_transient(&self) -> bool {
        match self {
            Self::Answer { status, .. } => {
                matches!(status, 408 | 409 | 412 | 429 | 500 | 502..=504)
            }
            Self::Connection(_) | Self::Stalled => true,
            Self::NoCredentials { cause, .. } => cause.is_transient(),
            Self::PlainHttp | Self::Other(_) => false,
        }
    }

    pub(crate) fn is_missing_bucket(&self) -> bool {
        matches!(self, Self::Answer { code, .. } if names_missing_bucket(code))
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Other(error.to_string())
    }
}
