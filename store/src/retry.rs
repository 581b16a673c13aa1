//! How long a server is waited for.

use std::time::{Duration, Instant};

use tokio::runtime::{Builder, Runtime};
use tokio::time;

use crate::{Failure, StoreError};

/// The slowest upload that is not taken for a stall.
const BYTES_A_SECOND: u64 = 128 << 10;

const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// How long a server may be silent, and how long after the first try another may start.
#[derive(Clone, Copy)]
pub(crate) struct Timeout(pub(crate) Duration);

impl Timeout {
    /// A server that is down is given up after one to about two times this.
    pub(crate) const NETWORK: Self = Self(Duration::from_secs(15));
    /// A busy disk is slow, not down.
    pub(crate) const DISK: Self = Self(Duration::MAX);

    pub(crate) fn for_upload(self, bytes: usize) -> Self {
        Self(self.0.saturating_add(Duration::from_secs(bytes as u64 / BYTES_A_SECOND)))
    }

    pub(crate) async fn wait<T>(self, step: impl Future<Output = T>) -> Result<T, Failure> {
        time::timeout(self.0, step).await.map_err(|_| Failure::Stalled)
    }

    pub(crate) async fn retry<T>(
        self,
        request: impl AsyncFn() -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let mut first_failure = None;
        let mut pause = Duration::from_millis(20);
        loop {
            match request().await {
                Err(failure)
                    if failure.is_transient()
                        && first_failure.get_or_insert_with(Instant::now).elapsed() < self.0 =>
                {
                    tracing::debug!("trying again: {failure}");
                }
                outcome => return outcome,
            }
            time::sleep(pause).await;
            pause = (pause * 3 / 2).min(LONGEST_PAUSE);
        }
    }
}

pub(crate) fn runtime(name: &str) -> Result<Runtime, StoreError> {
    Builder::new_multi_thread().worker_threads(1).enable_all().build().map_err(|error| {
        StoreError::Failed { action: "open", name: name.to_owned(), failure: error.into() }
    })
}
