//! The ways to a cloud's keys that `object_store` lacks, and the message when there are no keys.

pub(crate) mod amazon;
pub(crate) mod azure;
pub(crate) mod google;

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use object_store::CredentialProvider;
use reqwest::RequestBuilder;
use tokio::sync::Mutex;
use url::Url;

use crate::redact::Secrets;
use crate::{Failure, download};

/// Long enough for the slowest request that uses the keys.
const RENEW_BEFORE: Duration = Duration::from_secs(5 * 60);

pub(crate) type Provider<C> = Arc<dyn CredentialProvider<Credential = C>>;

pub(crate) struct Variables(pub(crate) Vec<(String, String)>);

impl Variables {
    /// The last one counts. An empty one is not set, as CI systems give an absent secret so.
    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        let found = self.0.iter().rfind(|it| it.0 == name);
        found.map(|it| it.1.as_str()).filter(|it| !it.is_empty())
    }
}

/// Trades a job's own token for keys that expire.
#[async_trait::async_trait]
trait Exchange: Send + Sync + 'static {
    type Keys: Send + Sync;

    async fn exchange(&self) -> Result<(Self::Keys, SystemTime), Failure>;
}

/// Makes the exchange again whenever the keys are about to expire.
struct Renewing<E: Exchange> {
    exchange: E,
    current: Mutex<Option<(Arc<E::Keys>, SystemTime)>>,
}

fn renewing<E: Exchange>(exchange: E) -> Provider<E::Keys> {
    Arc::new(Renewing { exchange, current: Mutex::default() })
}

#[async_trait::async_trait]
impl<E: Exchange> CredentialProvider for Renewing<E> {
    type Credential = E::Keys;

    async fn get_credential(&self) -> object_store::Result<Arc<E::Keys>> {
        let mut current = self.current.lock().await;
        let is_fresh = |(_, expiry): &&(_, SystemTime)| SystemTime::now() + RENEW_BEFORE < *expiry;
        if let Some((keys, _)) = current.as_ref().filter(is_fresh) {
            return Ok(Arc::clone(keys));
        }
        let (keys, expiry) = self.exchange.exchange().await.map_err(as_a_store_error)?;
        Ok(Arc::clone(&current.insert((Arc::new(keys), expiry)).0))
    }
}

/// Tells a failure to get keys from a failure of the store.
pub(crate) struct Explained<C> {
    pub(crate) inner: Provider<C>,
    pub(crate) advice: &'static str,
    pub(crate) secrets: Secrets,
}

#[async_trait::async_trait]
impl<C: 'static> CredentialProvider for Explained<C> {
    type Credential = C;

    async fn get_credential(&self) -> object_store::Result<Arc<C>> {
        self.inner.get_credential().await.map_err(|error| {
            let cause = Box::new(Failure::of(&error, &self.secrets));
            as_a_store_error(Failure::NoCredentials { cause, advice: self.advice })
        })
    }
}

fn as_a_store_error(failure: Failure) -> object_store::Error {
    object_store::Error::Generic { store: "credentials", source: Box::new(failure) }
}

/// The body of the answer. That of a refusal is not shown, as it can repeat a token.
async fn send(
    url: &str,
    request: impl FnOnce(&reqwest::Client, Url) -> RequestBuilder,
) -> Result<String, Failure> {
    let url = Url::parse(url).ok().filter(download::is_private);
    let url = url
        .ok_or_else(|| Failure::Other("a token's URL must be https, or on loopback".to_owned()))?;
    let client = download::client(&url).map_err(download::failure)?;
    let response = request(&client, url).send().await.map_err(download::failure)?;
    match response.status() {
        status if status.is_success() => response.text().await.map_err(download::failure),
        status => Err(Failure::Answer { status: status.as_u16(), code: String::new() }),
    }
}

async fn post_form(url: &str, fields: &[(&str, &str)]) -> Result<String, Failure> {
    let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
    send(url, |client, url| {
        client.post(url).header("content-type", "application/x-www-form-urlencoded").body(body)
    })
    .await
}

/// The parser's own message may quote a token.
fn unexpected<E>(_: E) -> Failure {
    Failure::Other("the answer is not what the service documents".to_owned())
}

impl<E: Exchange> fmt::Debug for Renewing<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Renewing")
    }
}

impl<C> fmt::Debug for Explained<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Explained")
    }
}
