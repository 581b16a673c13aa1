//! `mutare status`.

use std::collections::BTreeMap;

use mutare_schema::Exit;
use mutare_store::{Seen, Store};

use crate::error::CliError;
use crate::options::RunChoice;
use crate::output;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A folder, or a file://, s3://, gs:// or az:// URL
    #[arg(long, value_name = "URL")]
    store: String,
    #[command(flatten)]
    run: RunChoice,
}

pub(super) fn status(arguments: &Arguments) -> Result<Exit, CliError> {
    let store = Store::open(&arguments.store)?;
    let runs: Vec<_> = store.runs()?.into_iter().filter(|run| arguments.run.allows(*run)).collect();
    if runs.is_empty() {
        let which =
            arguments.run.prefix.as_ref().map(|prefix| format!(" {prefix}")).unwrap_or_default();
        return Err(CliError::Usage(format!("{store} holds no run{which}")));
    }
    for run in runs {
        let (manifest, plans) = (store.manifest(run)?, store.plans(run)?);
        let partials = store.new_partials(run, &mut Seen::default())?;
        let mut claims = BTreeMap::new();
        for plan in plans.iter().map(|plan| plan.id()) {
            claims.insert(plan, store.claims(run, plan)?);
        }
        let status = mutare_reducer::RunStatus::new(&manifest, &plans, &partials, &claims);
        output::print(|stdout| writeln!(stdout, "{status}"))?;
    }
    Ok(Exit::Success)
}
