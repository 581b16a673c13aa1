//! Typed documents in a store.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt};
use mutare_schema::{
    Digest, Document, DocumentError, Evidence, Kind, Manifest, Notes, Partial, Plan, PlanId, RunId,
    Shard,
};
use object_store::path::Path;
use tokio::runtime::Runtime;

use crate::backend::{Backend, Storage};
use crate::location::{Location, STORES};
use crate::redact::{self, Secrets};
use crate::retry::{self, Timeout};
use crate::{StoreError, layout};

/// Every call blocks, so none may be made from inside an async runtime.
#[derive(Clone)]
pub struct Store {
    pub(crate) backend: Arc<Backend>,
    pub(crate) runtime: Arc<Runtime>,
}

/// The partials that [`Store::new_partials`] has returned.
#[derive(Debug, Default)]
pub struct Seen(pub(crate) BTreeSet<Path>);

impl Store {
    /// Creates nothing and sends no request.
    pub fn open(location: &str) -> Result<Self, StoreError> {
        Self::open_with(location, &[], Timeout::NETWORK.0)
    }

    /// `variables` override the environment's. `timeout` is how long a server may be silent.
    pub fn open_with(
        location: &str,
        variables: &[(&str, &str)],
        timeout: Duration,
    ) -> Result<Self, StoreError> {
        let shown = redact::url(location);
        let (storage, secrets, timeout) = match Location::parse(location)? {
            Location::Web(_) => return Err(StoreError::unusable(shown, STORES)),
            Location::Path(path) if path.exists() && !path.is_dir() => {
                return Err(StoreError::unusable(shown, "it is a file, not a folder"));
            }
            Location::Path(path) => (Storage::Folder(path), Secrets::default(), Timeout::DISK),
            Location::Bucket(cloud, url) => {
                let (objects, secrets) = cloud.connect(&url, variables)?;
                (Storage::Bucket(objects), secrets, Timeout(timeout))
            }
        };
        let runtime = Arc::new(retry::runtime(&shown)?);
        let backend = Arc::new(Backend { storage, location: shown, secrets, timeout });
        Ok(Self { backend, runtime })
    }

    /// The path as it was given, if the store is a folder.
    pub fn folder(&self) -> Option<&std::path::Path> {
        match &self.backend.storage {
            Storage::Folder(folder) => Some(folder),
            Storage::Bucket(_) => None,
        }
    }

    pub fn put_manifest(&self, manifest: &Manifest) -> Result<(), StoreError> {
        self.put(manifest, |_| layout::manifest(manifest.identities().run))
    }

    /// Writes the manifest first, so that a plan is never found without it.
    pub fn put_run(&self, manifest: &Manifest, plan: &Plan) -> Result<(), StoreError> {
        self.put_manifest(manifest)?;
        self.put(plan, |bytes| {
            layout::document(layout::plans(plan.run), Kind::Plan, Digest::of_content(bytes))
        })
    }

    pub fn put_partial(&self, partial: &Partial) -> Result<(), StoreError> {
        let folder = layout::partials(partial.identities.run);
        self.put(partial, |bytes| {
            layout::document(folder, Kind::Partial, Digest::of_content(bytes))
        })
    }

    pub fn put_notes(&self, notes: &Notes) -> Result<(), StoreError> {
        self.put(notes, |bytes| {
            layout::document(layout::notes(notes.run), Kind::Notes, Digest::of_content(bytes))
        })
    }

    /// No verdict needs evidence, so a failure is only a warning.
    pub fn offer_evidence(&self, evidence: &Evidence) {
        let folder = layout::evidence(evidence.run);
        if let Err(error) = self
            .put(evidence, |it| layout::document(folder, Kind::Evidence, Digest::of_content(it)))
        {
            tracing::warn!("{error}; a later run will reuse less");
        }
    }

    /// The runs that have a manifest here, sorted.
    pub fn runs(&self) -> Result<Vec<RunId>, StoreError> {
        let keys = self.list(&layout::MANIFESTS.into(), Kind::Manifest)?;
        Ok(keys.iter().filter_map(layout::run).collect())
    }

    pub fn manifest(&self, run: RunId) -> Result<Manifest, StoreError> {
        let keys = vec![layout::manifest(run)];
        let mut found = self.get(keys, run, |manifest: &Manifest| manifest.identities().run)?;
        found.pop().ok_or_else(|| StoreError::NoSuchRun { store: self.to_string(), run })
    }

    /// Sorted by id.
    pub fn plans(&self, run: RunId) -> Result<Vec<Plan>, StoreError> {
        let keys = self.list(&layout::plans(run), Kind::Plan)?;
        let mut plans = self.get(keys, run, |plan: &Plan| plan.run)?;
        plans.sort_by_cached_key(Plan::id);
        Ok(plans)
    }

    pub fn notes(&self, run: RunId) -> Result<Vec<Notes>, StoreError> {
        self.get(self.list(&layout::notes(run), Kind::Notes)?, run, |notes: &Notes| notes.run)
    }

    /// The partials not yet in `seen`, which is left as it was when the call fails.
    pub fn new_partials(&self, run: RunId, seen: &mut Seen) -> Result<Vec<Partial>, StoreError> {
        self.unseen_partials(run, self.list(&layout::partials(run), Kind::Partial)?, seen)
    }

    pub(crate) fn unseen_partials(
        &self,
        run: RunId,
        mut keys: Vec<Path>,
        seen: &mut Seen,
    ) -> Result<Vec<Partial>, StoreError> {
        keys.retain(|key| !seen.0.contains(key));
        let partials = self.get(keys, run, |partial: &Partial| partial.identities.run)?;
        // A receipt comes before its partial, so one that is not there yet must be looked for again.
        seen.0.extend(partials.iter().map(|it| layout::partial(run, &it.encode())));
        Ok(partials)
    }

    /// Whether the shard is this claimant's. No two live workers may give the same name.
    pub fn claim(
        &self,
        run: RunId,
        plan: PlanId,
        shard: Shard,
        claimant: &str,
    ) -> Result<bool, StoreError> {
        self.runtime
            .block_on(self.backend.create(&layout::claim(run, plan, shard), claimant.into()))
    }

    /// The indices of the claimed shards, counting from 1.
    pub fn claims(&self, run: RunId, plan: PlanId) -> Result<BTreeSet<u32>, StoreError> {
        let keys = self.runtime.block_on(self.backend.list(&layout::claims(run, plan)))?;
        Ok(keys.iter().filter_map(layout::claimed_index).collect())
    }

    /// Refuses to write what no reader would accept.
    pub(crate) fn put<D: Document>(
        &self,
        document: &D,
        key: impl FnOnce(&[u8]) -> Path,
    ) -> Result<(), StoreError> {
        let bytes = document.encode();
        let key = key(&bytes);
        let readable =
            D::KIND.check_size(bytes.len() as u64).and_then(|()| Ok(document.validate()?));
        readable.map_err(|why| StoreError::Refused { name: self.backend.name(&key), why })?;
        self.put_bytes(&key, bytes)
    }

    pub(crate) fn put_bytes(&self, key: &Path, bytes: Vec<u8>) -> Result<(), StoreError> {
        if self.runtime.block_on(self.backend.create(key, bytes))? {
            return Ok(());
        }
        let why = "damaged: it does not hold the content that its name stands for".to_owned();
        Err(StoreError::Damaged { name: self.backend.name(key), why })
    }

    pub(crate) fn list(&self, folder: &Path, kind: Kind) -> Result<Vec<Path>, StoreError> {
        let mut keys = self.runtime.block_on(self.backend.list(folder))?;
        keys.retain(|key| layout::kind(key) == Some(kind));
        Ok(keys)
    }

    pub(crate) fn get<D: Document>(
        &self,
        keys: Vec<Path>,
        run: RunId,
        run_of: impl Fn(&D) -> RunId,
    ) -> Result<Vec<D>, StoreError> {
        let decode = |(key, bytes): (Path, Vec<u8>)| {
            let name = self.backend.name(&key);
            match D::decode(&bytes).map(|document| (run_of(&document), document)) {
                Ok((own, document)) if own == run => Ok(document),
                Ok((other, _)) => {
                    let why = format!("belongs to run {}, not {}", other.short(), run.short());
                    Err(StoreError::Damaged { name, why })
                }
                // Not damage: a newer mutare can read such a document, so it must not be deleted.
                Err(why @ (DocumentError::UnknownFormat(_) | DocumentError::UnknownFeature(_))) => {
                    Err(StoreError::Refused { name, why })
                }
                Err(why) => Err(StoreError::Damaged { name, why: why.to_string() }),
            }
        };
        self.runtime.block_on(self.backend.read_all(keys).map(|read| decode(read?)).try_collect())
    }
}

/// The location, safe to print.
impl fmt::Display for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.backend.location)
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Store({self})")
    }
}
