//! Where a worker's built tests come from.

use mutare_checkout::{BundledCheckout, Checkout, Host};
use mutare_language::{
    BuildContext, Bundles, Inputs, Language, LanguageError, LayoutChoice, Shortcut,
};
use mutare_runner::{JobPool, ProbeOrigin, Progress, Recorder, in_parallel};
use mutare_sandbox::{Snapshot, Supervisor, archive};
use mutare_schema::{Archive, Manifest, Plan};
use mutare_store::{Store, StoreError};

use crate::WorkError;

/// More than there are cores, since most of the time is a bucket's.
const DOWNLOADS: usize = 8;

pub enum TestSource<'a> {
    /// With the pool of this process's own probe, if it has made one.
    Checkout(&'a Checkout, Option<Box<JobPool>>),
    Bundle(BundleSource<'a>),
}

pub struct BundleSource<'a> {
    pub language: &'a Language,
    pub bundles: &'a Bundles,
    /// Of the manifest's files.
    pub snapshot: &'a Snapshot,
    pub host: &'a Host,
    pub supervisor: &'a Supervisor,
}

impl<'a> TestSource<'a> {
    pub fn checkout(&self) -> Option<&'a Checkout> {
        if let Self::Checkout(checkout, _) = self { Some(checkout) } else { None }
    }

    pub(crate) fn supervisor(&self) -> &Supervisor {
        match self {
            Self::Checkout(checkout, _) => &checkout.context.supervisor,
            Self::Bundle(source) => source.supervisor,
        }
    }

    pub(crate) fn can_build(&self) -> bool {
        !matches!(self, Self::Bundle(source) if source.bundles.compiler.is_some())
    }

    pub(crate) fn probe_origin(&self) -> ProbeOrigin {
        match self {
            Self::Checkout(_, Some(_)) => ProbeOrigin::Own,
            _ if self.can_build() => ProbeOrigin::Foreign,
            _ => ProbeOrigin::Bundled,
        }
    }

    pub(crate) fn open(
        &mut self,
        manifest: &Manifest,
        plan: &Plan,
        store: &Store,
        jobs: usize,
        progress: &dyn Progress,
    ) -> Result<JobPool, WorkError> {
        let recording = |build, context: &BuildContext, inputs: &Inputs| {
            let mut pool = JobPool::open(build, jobs)?;
            pool.recorder = context
                .shortcuts
                .has(Shortcut::Reuse)
                .then(|| Recorder::new(inputs.clone()).into());
            Ok(pool)
        };
        match self {
            Self::Checkout(Checkout { program, context, inputs, .. }, built) => {
                if let Some(built) = built.take() {
                    return Ok(*built);
                }
                progress.phase("Building", None);
                recording(
                    program.build(context, &manifest.policy, LayoutChoice::Given(&plan.layout))?,
                    context,
                    inputs,
                )
            }
            Self::Bundle(source) => {
                let unpacked = source.unpack(manifest, plan, store, progress)?;
                recording(
                    unpacked.build(source.bundles, manifest, &plan.layout)?,
                    &unpacked.context,
                    &unpacked.inputs,
                )
            }
        }
    }
}

impl BundleSource<'_> {
    fn unpack(
        &self,
        manifest: &Manifest,
        plan: &Plan,
        store: &Store,
        progress: &dyn Progress,
    ) -> Result<BundledCheckout, WorkError> {
        let bundle =
            store.bundles(plan.run)?.into_iter().find(|it| it.layout == plan.layout.digest());
        let bundle = bundle.ok_or_else(|| WorkError::NoBundle(store.to_string()))?;
        progress.phase("Unpacking", Some(bundle.archives.len()));
        let checkout = BundledCheckout::open(
            self.language,
            manifest,
            &bundle,
            self.snapshot,
            self.host,
            self.supervisor,
        )?;
        let state = &checkout.context.state;
        in_parallel(0..DOWNLOADS, &bundle.archives, |_, Archive { path, blobs }| {
            let place = state.join(path.as_str());
            archive::unpack(store.read_blobs(blobs), &place).map_err(|error| {
                match StoreError::within(&error) {
                    Some(error) => WorkError::from(error),
                    None if error.kind() == std::io::ErrorKind::StorageFull => {
                        LanguageError::io(&place)(error).into()
                    }
                    None => {
                        LanguageError::BadBundle(format!("the archive of {path}: {error}")).into()
                    }
                }
            })?;
            progress.step();
            Ok::<_, WorkError>(())
        })?;
        match archive::find_a_link_out(state, checkout.sandbox.path())
            .map_err(LanguageError::io(state))?
        {
            Some(link) => {
                Err(LanguageError::BadBundle(format!("its link {link:?} leaves the sandbox"))
                    .into())
            }
            None => Ok(checkout),
        }
    }
}
