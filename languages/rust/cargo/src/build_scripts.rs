//! Mutants that a build script runs, as when it includes the code of a command line to write a
//! manual. A switch stands for such an edit only if the script would give the build the same.

use std::collections::BTreeMap;

use mutare_language::LanguageError;
use mutare_rust_harness::{
    BuildCall, BuildEffects, BuildRecord, ScriptEffect, ScriptRunner, Wiring,
};
use mutare_sandbox::Confinement;
use mutare_schema::Budgets;

use crate::builder::{Builder, CargoBuild, dep_info};

pub(crate) fn try_mutants(
    Builder { context, members, .. }: &Builder,
    build: &CargoBuild,
    record: &BuildRecord,
    wiring: &[Option<Wiring>],
    budgets: &Budgets,
) -> Result<BuildEffects, LanguageError> {
    let reached = record.reached(wiring);
    if reached.is_empty() {
        return Ok(BuildEffects::default());
    }
    let all_edits = || BuildEffects { need_an_edit: reached.clone(), ..Default::default() };
    // Unconfined, a script could write among the sources unseen.
    let is_confined = context.test_supervisor.confinement() != Confinement::None;
    let calls = record.calls().unwrap_or_default();
    if !is_confined || calls.is_empty() || !calls.iter().all(|call| is_a_script(call, build)) {
        return Ok(all_edits());
    }

    let target = context.state.join("target");
    let inputs = dep_info::records(&build.artifacts.local_artifacts, &target)?.concat();
    let mut effects = BTreeMap::new();
    for call in &calls {
        let Some(mut runner) = ScriptRunner::open(context, call, budgets)? else {
            return Ok(all_edits());
        };
        let are_files_used = members.may_read_what_scripts_write()
            || runner.names_its_folder()
            || call.variable("OUT_DIR").is_none_or(|folder| inputs.contains(folder));
        for (mutant, wiring) in reached.iter().filter_map(|it| Some((*it, wiring[it.index()]?))) {
            let effect = match runner.effect_of(wiring)? {
                ScriptEffect::OtherFiles if are_files_used => ScriptEffect::Unknown,
                effect => effect,
            };
            effects.entry(mutant).and_modify(|it| *it = effect.max(*it)).or_insert(effect);
        }
    }
    let with = |effect| effects.iter().filter(|it| *it.1 == effect).map(|it| *it.0).collect();
    Ok(BuildEffects {
        need_an_edit: with(ScriptEffect::Unknown),
        break_the_build: with(ScriptEffect::Panic),
    })
}

/// As opposed to a program that a script has built or started.
fn is_a_script(call: &BuildCall, build: &CargoBuild) -> bool {
    let scripts = build.artifacts.local_artifacts.iter().filter(|it| it.target.is_custom_build());
    scripts.flat_map(|it| &it.filenames).any(|it| *it == call.program)
}
