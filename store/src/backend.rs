//! Bytes under keys: listed, read, created and deleted, with retries.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use futures_util::{Stream, StreamExt, stream};
use mutare_schema::{DocumentError, Kind, printable_inline};
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt, PutMode, PutPayload};

use crate::folder::{self, Writers};
use crate::redact::Secrets;
use crate::retry::Timeout;
use crate::{Failure, StoreError, layout};

const CONCURRENT_READS: usize = 16;

pub(crate) enum Storage {
    /// The folder need not exist before the first write.
    Folder(PathBuf),
    Bucket(Arc<dyn ObjectStore>),
}

pub(crate) struct Backend {
    pub(crate) storage: Storage,
    /// Safe to print.
    pub(crate) location: String,
    pub(crate) secrets: Secrets,
    pub(crate) timeout: Timeout,
}

/// `None` if there is no such key.
type Fetched = Option<Result<Vec<u8>, TooLarge>>;

pub(crate) struct TooLarge;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Entry {
    pub(crate) key: Path,
    pub(crate) size: u64,
    pub(crate) written: SystemTime,
}

impl Backend {
    pub(crate) fn name(&self, key: &Path) -> String {
        format!("{}/{}", self.location.trim_end_matches('/'), printable_inline(key.as_ref()))
    }

    /// Sorted.
    pub(crate) async fn list(&self, prefix: &Path) -> Result<Vec<Path>, StoreError> {
        Ok(self.entries(prefix).await?.into_iter().map(|it| it.key).collect())
    }

    /// Sorted.
    pub(crate) async fn entries(&self, prefix: &Path) -> Result<Vec<Entry>, StoreError> {
        let list = async || {
            let Some(objects) = self.objects()? else { return Ok(Vec::new()) };
            let (mut listing, mut keys) = (objects.list(Some(prefix)), Vec::new());
            while let Some(entry) = self.timeout.wait(listing.next()).await? {
                let entry = entry.map_err(|error| self.failure(&error))?;
                keys.push(Entry {
                    key: entry.location,
                    size: entry.size,
                    written: entry.last_modified.into(),
                });
            }
            keys.sort();
            Ok(keys)
        };
        self.timeout.retry(list).await.map_err(self.failed("list", prefix))
    }

    pub(crate) async fn read(&self, key: &Path) -> Result<Option<Vec<u8>>, StoreError> {
        let kind = layout::kind(key).unwrap_or(Kind::Manifest);
        let refuse = |TooLarge| StoreError::Refused {
            name: self.name(key),
            why: DocumentError::TooLarge(kind),
        };
        self.read_within(key, kind.max_bytes()).await?.transpose().map_err(refuse)
    }

    pub(crate) async fn read_within(
        &self,
        key: &Path,
        max_bytes: u64,
    ) -> Result<Fetched, StoreError> {
        let found = self.timeout.retry(async || self.read_once(key, max_bytes).await).await;
        found.map_err(self.failed("read", key))
    }

    pub(crate) async fn size(&self, key: &Path) -> Result<Option<u64>, StoreError> {
        let ask = async || {
            let Some(objects) = self.objects()? else { return Ok(None) };
            match self.timeout.wait(objects.head(key)).await? {
                Ok(found) => Ok(Some(found.size)),
                Err(object_store::Error::NotFound { .. }) => Ok(None),
                Err(error) => Err(self.failure(&error)),
            }
        };
        self.timeout.retry(ask).await.map_err(self.failed("read", key))
    }

    /// Reads several at once, and yields them in order. A key deleted since its listing is skipped.
    pub(crate) fn read_all(
        &self,
        keys: Vec<Path>,
    ) -> impl Stream<Item = Result<(Path, Vec<u8>), StoreError>> {
        let read = async |key| Ok(self.read(&key).await?.map(|bytes| (key, bytes)));
        let reads = stream::iter(keys).map(read).buffered(CONCURRENT_READS);
        reads.filter_map(async |read: Result<_, _>| read.transpose())
    }

    /// Never overwrites. Returns whether the key now holds these bytes.
    pub(crate) async fn create(&self, key: &Path, bytes: Vec<u8>) -> Result<bool, StoreError> {
        let payload = PutPayload::from(bytes);
        let length = payload.content_length();
        let create = async || {
            let failure = match self.create_once(key, payload.clone()).await {
                Ok(()) => return Ok(true),
                // A server that is silent will not answer a read; the next try finds our bytes.
                Err(Failure::Stalled) => return Err(Failure::Stalled),
                Err(failure) => failure,
            };
            // The reply to a write that succeeded can be lost, so only the bytes tell who won.
            match self.read_once(key, length as u64).await {
                Ok(Some(Ok(there))) => Ok(payload.iter().all(|ours| *ours == there)),
                Ok(Some(Err(TooLarge))) => Ok(false),
                Err(of_read) if failure.is_transient() => Err(of_read),
                Ok(None) | Err(_) => Err(failure),
            }
        };
        self.timeout.retry(create).await.map_err(self.failed("write", key))
    }

    pub(crate) async fn delete(&self, key: &Path) -> Result<(), StoreError> {
        let delete = async || {
            let Some(objects) = self.objects()? else { return Ok(()) };
            match self.timeout.wait(objects.delete(key)).await? {
                Ok(()) | Err(object_store::Error::NotFound { .. }) => Ok(()),
                Err(error) => Err(self.failure(&error)),
            }
        };
        self.timeout.retry(delete).await.map_err(self.failed("delete", key))
    }

    async fn create_once(&self, key: &Path, payload: PutPayload) -> Result<(), Failure> {
        let objects = match &self.storage {
            Storage::Bucket(objects) => objects,
            Storage::Folder(folder) => {
                let writers =
                    layout::claimed_index(key).map_or(Writers::Agree, |_| Writers::Compete);
                let bytes = payload.iter().next().map_or(&[][..], |it| it);
                return Ok(folder::create(&folder.join(key.as_ref()), bytes, writers)?);
            }
        };
        let timeout = self.timeout.for_upload(payload.content_length());
        let outcome = timeout.wait(objects.put_opts(key, payload, PutMode::Create.into())).await?;
        outcome.map(drop).map_err(|error| self.failure(&error))
    }

    async fn read_once(&self, key: &Path, max_bytes: u64) -> Result<Fetched, Failure> {
        let Some(objects) = self.objects()? else { return Ok(None) };
        let object = match self.timeout.wait(objects.get(key)).await? {
            Ok(object) if object.meta.size > max_bytes => return Ok(Some(Err(TooLarge))),
            Ok(object) => object,
            Err(error) => {
                let failure = self.failure(&error);
                let absent = matches!(error, object_store::Error::NotFound { .. });
                return if absent && !failure.is_missing_bucket() {
                    Ok(None)
                } else {
                    Err(failure)
                };
            }
        };
        if let Storage::Folder(_) = self.storage {
            // As a stream, a file costs a trip to another thread for every 8 KiB.
            let bytes = object.bytes().await.map_err(|error| self.failure(&error))?;
            return Ok(Some(Ok(bytes.into())));
        }
        let mut bytes = Vec::with_capacity(object.meta.size as usize);
        let mut chunks = object.into_stream();
        while let Some(chunk) = self.timeout.wait(chunks.next()).await? {
            bytes.extend_from_slice(&chunk.map_err(|error| self.failure(&error))?);
        }
        Ok(Some(Ok(bytes)))
    }

    /// `None` for a folder that nothing was written to yet.
    fn objects(&self) -> Result<Option<Arc<dyn ObjectStore>>, Failure> {
        match &self.storage {
            Storage::Bucket(objects) => Ok(Some(objects.clone())),
            Storage::Folder(folder) if !folder.try_exists()? => Ok(None),
            Storage::Folder(folder) => match LocalFileSystem::new_with_prefix(folder) {
                Ok(files) => Ok(Some(Arc::new(files))),
                Err(error) => Err(self.failure(&error)),
            },
        }
    }

    fn failure(&self, error: &object_store::Error) -> Failure {
        Failure::of(error, &self.secrets)
    }

    fn failed(&self, action: &'static str, key: &Path) -> impl FnOnce(Failure) -> StoreError {
        move |failure| StoreError::Failed { action, name: self.name(key), failure }
    }
}
