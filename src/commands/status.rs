//! `mutare status`.

use std::collections::BTreeMap;

use mutare_reducer::RunStatus;
use mutare_schema::{Exit, Partial, Shard, Split};
use mutare_store::{Seen, Store};

use crate::error::CliError;
use crate::options::{Out, RunChoice};
use crate::out_folder::OutFolder;
use crate::output;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A folder, or a file://, s3://, gs:// or az:// URL [default: that of the last `mutare run` into OUT]
    #[arg(long, value_name = "URL")]
    store: Option<String>,
    #[command(flatten)]
    out: Out,
    #[command(flatten)]
    run: RunChoice,
}

pub(super) fn status(arguments: &Arguments) -> Result<Exit, CliError> {
    if let Some(store) = &arguments.store {
        return of_a_store(store, &arguments.run);
    }
    let out = OutFolder::at(&arguments.out.folder)?;
    match out.store() {
        Some((run, store)) => of_a_store(&store, &RunChoice { prefix: Some(run) }),
        None if !out.has_report() => Err(CliError::Usage(format!(
            "no run has come to its mutants in {}; give the store of another with --store",
            out.path()
        ))),
        // Its sandbox is gone, and the report has all that the store had.
        None => {
            let report = out.report()?;
            let verdicts =
                report.manifest.map.ordinals().zip(report.verdicts.iter().copied()).collect();
            let whole = Partial {
                points: report.points.clone(),
                ..Partial::new(report.identities, Shard::WHOLE, Split::Matrix, verdicts, &[])
            };
            let status = RunStatus::new(&report.manifest, &[], &[whole], &BTreeMap::new());
            output::print(|stdout| writeln!(stdout, "{status}")).map(|()| Exit::Success)
        }
    }
}

fn of_a_store(store: &str, wanted: &RunChoice) -> Result<Exit, CliError> {
    let store = Store::open(store)?;
    let runs: Vec<_> = store.runs()?.into_iter().filter(|run| wanted.allows(*run)).collect();
    if runs.is_empty() {
        let which = wanted.prefix.as_ref().map(|prefix| format!(" {prefix}")).unwrap_or_default();
        return Err(CliError::Usage(format!("{store} holds no run{which}")));
    }
    for run in runs {
        let (manifest, plans) = (store.manifest(run)?, store.plans(run)?);
        let partials = store.new_partials(run, &mut Seen::default())?;
        let mut claims = BTreeMap::new();
        for plan in plans.iter().map(|plan| plan.id()) {
            claims.insert(plan, store.claims(run, plan)?);
        }
        let status = RunStatus::new(&manifest, &plans, &partials, &claims);
        output::print(|stdout| writeln!(stdout, "{status}"))?;
    }
    Ok(Exit::Success)
}
