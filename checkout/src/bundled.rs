//! A project on a machine that runs a bundle, and may have no compiler to ask about it.

use mutare_language::{
    Build, BuildContext, Bundles, Inputs, Language, ProjectPaths, Unpacked, environment,
};
use mutare_sandbox::{Sandbox, Snapshot, Supervisor};
use mutare_schema::{Artifact, Bundle, GitUse, Layout, Manifest};

use crate::sources::SnapshotSources;
use crate::{CheckoutError, Host, context};

pub struct BundledCheckout {
    pub sandbox: Sandbox,
    pub context: BuildContext,
    pub inputs: Inputs,
    snapshot: Snapshot,
}

impl BundledCheckout {
    /// `planned`, with what this machine has for all that a build does not fix.
    pub fn artifact(
        planned: &Artifact,
        snapshot: &Snapshot,
        host: &Host,
    ) -> Result<Artifact, CheckoutError> {
        let mut toolchain = planned.toolchain.clone();
        toolchain.retain(|key, _| {
            !context::is_in_the_toolchain(key) && !environment::can_be_overridden(key)
        });
        toolchain.extend(
            context::toolchain(snapshot, host)?.into_iter().chain(environment::overridden()),
        );
        Ok(Artifact { toolchain, mutare: env!("CARGO_PKG_VERSION").to_owned(), ..planned.clone() })
    }

    /// `snapshot` has the manifest's files. The state of the sandbox is left empty.
    pub fn open(
        language: &Language,
        Manifest { artifact, policy, .. }: &Manifest,
        bundle: &Bundle,
        snapshot: &Snapshot,
        host: &Host,
        supervisor: &Supervisor,
    ) -> Result<Self, CheckoutError> {
        let snapshot = match bundle.git {
            GitUse::Possible => snapshot.with_repository(),
            GitUse::None => snapshot.clone(),
        };
        let snapshot = snapshot.nested_in(&bundle.nest);
        let (sandbox, mut context) =
            context::open(language, &artifact.options, &snapshot, host, policy, supervisor)?;
        if let Some(lock) = &artifact.lock {
            context.mirror.add(&lock.path, lock.text.as_bytes())?;
        }
        let (outside, build_folders, members, in_place) = Default::default();
        let paths = ProjectPaths {
            root: snapshot.root().to_owned(),
            outside,
            build_folders,
            members,
            in_place,
        };
        let inputs = Inputs::new(context.mirror.clone(), paths, language);
        Ok(Self { sandbox, context, inputs, snapshot })
    }

    /// Call it once the bundle is unpacked.
    pub fn build(
        &self,
        bundles: &Bundles,
        manifest: &Manifest,
        layout: &Layout,
    ) -> Result<Build, CheckoutError> {
        let Self { context, snapshot, .. } = self;
        let sources = &SnapshotSources::new(context.mirror.root(), snapshot, &manifest.policy)?;
        Ok((bundles.open)(&Unpacked { context, manifest, layout, root: snapshot.root(), sources })?)
    }
}
