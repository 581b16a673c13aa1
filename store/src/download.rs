//! One document from a URL, such as a presigned one.

use mutare_schema::{DocumentError, Kind};
use reqwest::Client;
use reqwest::redirect::{Attempt, Policy};
use url::{Host, Url};

use crate::redact::{self, Secrets};
use crate::retry::{self, Timeout};
use crate::{Failure, StoreError};

const MAX_REDIRECTS: usize = 10;
const HTTPS_ONLY: &str = "plain HTTP is allowed on loopback only";

/// The document's printable name, and its bytes.
pub(crate) fn fetch(url: &Url) -> Result<(String, Vec<u8>), StoreError> {
    let name = redact::url(&url[..url::Position::AfterPath]);
    if !is_private(url) {
        return Err(StoreError::unusable(name, HTTPS_ONLY));
    }
    let download = async {
        let client = client(url).map_err(failure)?;
        Timeout::NETWORK.retry(async || fetch_once(&client, url).await).await
    };
    match retry::runtime(&name)?.block_on(download) {
        Ok(Ok(bytes)) => Ok((name, bytes)),
        Ok(Err(why)) => Err(StoreError::Refused { name, why }),
        Err(failure) => Err(StoreError::Failed { action: "fetch", name, failure }),
    }
}

/// Whether nobody on the way can read the request.
pub(crate) fn is_private(url: &Url) -> bool {
    let loopback = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    url.scheme() == "https" || (url.scheme() == "http" && loopback)
}

pub(crate) fn client(url: &Url) -> reqwest::Result<Client> {
    install_tls();
    let redirect = |hop: Attempt| match hop.previous().len() {
        _ if !is_private(hop.url()) => hop.error(format!("it redirects, and {HTTPS_ONLY}")),
        MAX_REDIRECTS.. => hop.error("it redirects too many times"),
        _ => hop.follow(),
    };
    // A referer would carry the query to the next server, and a proxy would see plain HTTP.
    let builder = Client::builder().referer(false).redirect(Policy::custom(redirect));
    if url.scheme() == "http" { builder.no_proxy().build() } else { builder.build() }
}

/// Like [`crate::read_file`], stops after the start of what is no document.
async fn fetch_once(client: &Client, url: &Url) -> Result<Result<Vec<u8>, DocumentError>, Failure> {
    let timeout = Timeout::NETWORK;
    let mut response = timeout.wait(client.get(url.clone()).send()).await?.map_err(failure)?;
    if !response.status().is_success() {
        return Err(Failure::Answer { status: response.status().as_u16(), code: String::new() });
    }
    let announced = response.content_length().unwrap_or(0);
    let mut bytes = Vec::new();
    while let Some(chunk) = timeout.wait(response.chunk()).await?.map_err(failure)? {
        bytes.extend_from_slice(&chunk);
        match Kind::of(&bytes).map(|kind| kind.check_size(announced.max(bytes.len() as u64))) {
            Ok(Err(too_large)) => return Ok(Err(too_large)),
            Err(_) if bytes.len() >= Kind::HEADER_BYTES => break,
            _ => {}
        }
    }
    Ok(Ok(bytes))
}

pub(crate) fn failure(error: reqwest::Error) -> Failure {
    Failure::of(&error.without_url(), &Secrets::default())
}

#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds far faster")]
pub(crate) fn install_tls() {
    // Fails only when a provider is installed already, which does as well.
    let _ = rustls::crypto::ring::default_provider().install_default();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_is_private_only_on_loopback() {
        let private = |url: &str| is_private(&url.parse().unwrap());
        assert!(
            ["https://example.invalid", "http://127.0.0.1:9", "http://[::1]", "http://localhost"]
                .map(private)
                == [true; 4]
        );
        assert!(
            [
                "http://example.invalid",
                "http://localhost.invalid",
                "http://127.0.0.1@example.invalid",
                "ftp://127.0.0.1"
            ]
            .map(private)
                == [false; 4]
        );
    }
}
