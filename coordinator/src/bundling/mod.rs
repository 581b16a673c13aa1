//! Publishing a build, so that workers need not repeat it.

mod secrets;

use mutare_checkout::Checkout;
use mutare_language::{LanguageError, LayoutChoice, Packed};
use mutare_runner::{Progress, in_parallel};
use mutare_sandbox::archive;
use mutare_schema::{Archive, Bundle, RelPath};
use mutare_store::{Store, StoreError};

use self::secrets::Secrets;
use crate::{PlanError, Planned};

/// More than there are cores, since most of the time is a bucket's.
const UPLOADS: usize = 8;

/// Does nothing if no test has to run, or if the store has a whole bundle for the plan.
pub fn publish_bundle(
    checkout: &Checkout,
    Planned { plan, pool, .. }: &Planned,
    store: &Store,
    progress: &dyn Progress,
) -> Result<(), PlanError> {
    let Checkout { manifest, program, context, sandbox, .. } = checkout;
    let layout = plan.layout.digest();
    let latest = store.bundles(plan.run)?.into_iter().find(|it| it.layout == layout);
    if manifest.map.ordinals().all(|it| plan.is_settled(it))
        || latest.map(|it| store.has_the_blobs_of(&it)).transpose()? == Some(true)
    {
        return Ok(());
    }
    let packed = match pool {
        Some(pool) => pool.suite.pack()?,
        None => {
            progress.phase("Building", None);
            program
                .build(context, &manifest.policy, LayoutChoice::Given(&plan.layout))?
                .suite
                .pack()?
        }
    };
    let Some(Packed { mut paths, compiled_in }) = packed else {
        tracing::info!(
            "a run with a test command has no bundle, so its workers need the project's tools"
        );
        return Ok(());
    };
    // What lies in another folder goes with that.
    paths.sort();
    paths.dedup_by(|later, earlier| later.starts_with(earlier));

    progress.phase("Bundling", Some(paths.len()));
    let secrets = Secrets::of(checkout);
    secrets.check(compiled_in.as_bytes(), "a compiled program")?;
    secrets.check_files(&paths, sandbox.path())?;
    let uploaded = in_parallel(0..UPLOADS, &paths, |_, path| {
        let mut blobs = store.write_blobs();
        archive::pack(path, sandbox.path(), &mut blobs).map_err(
            |error| match StoreError::within(&error) {
                Some(error) => PlanError::from(error),
                None => LanguageError::io(path)(error).into(),
            },
        )?;
        let (blobs, bytes) = blobs.finish()?;
        let inside =
            path.strip_prefix(&context.state).ok().and_then(|it| RelPath::new(it.as_str()).ok());
        let path = inside
            .ok_or_else(|| LanguageError::BadSettings(format!("{path} lies outside the build")))?;
        progress.step();
        Ok::<_, PlanError>((Archive { path, blobs }, bytes))
    })?;
    let (mut archives, bytes): (Vec<_>, Vec<u64>) = uploaded.into_iter().unzip();
    archives.sort_by(|one, other| one.path.cmp(&other.path));
    tracing::info!(
        "the bundle has {} archives; uploaded {} of them, {:.1} MiB",
        archives.len(),
        bytes.iter().filter(|it| **it > 0).count(),
        bytes.iter().sum::<u64>() as f64 / f64::from(1 << 20)
    );
    let nest = RelPath::new(context.mirror.nest().as_str())
        .map_err(|error| LanguageError::BadProject(error.to_string()))?;
    Ok(store.put_bundle(&Bundle { git: checkout.git, run: plan.run, nest, layout, archives })?)
}
