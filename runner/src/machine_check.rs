//! Whether a test does on this machine what it did on the planner's.

use mutare_language::{Allowance, LanguageError, Runner, Status, Switch};
use mutare_sandbox::Log;
use mutare_schema::{Budgets, Concurrency, Fixed, ProbedTest};
use mutare_store::without_variables;

use crate::JobPool;
use crate::trust::Trust;

/// Enough to tell a test that varies from one that is different here.
const RUNS: usize = 8;

/// Runs the test unmutated, and says how it does not do what it did for the planner. A test that
/// skips here, for want of a variable or a service, would pass with every mutant.
pub(crate) fn compare(
    pool: &JobPool,
    runner: &mut dyn Runner,
    test: &ProbedTest,
    trust: &Trust,
    budgets: &Budgets,
) -> Result<Result<(), String>, LanguageError> {
    let mut allowance = Allowance { steps: u64::MAX, ..Allowance::for_test(test, budgets) };
    allowance.conditions.log = if test.fixed == Fixed::Nothing { Log::Off } else { Log::Full };
    let mismatch = |what: String| Ok(Err(format!("`{}` {what}", test.name)));
    let (mut seen, mut output) = (Vec::new(), String::new());
    for run in 0..RUNS {
        // Later runs are alone, so that no other test can cause a difference.
        let concurrency = if run == 0 { trust.concurrency() } else { Concurrency::Alone };
        let (outcome, _) = pool.run(runner, &test.name, Switch::Probe, allowance, concurrency)?;
        let trace = (outcome.status == Status::Passed).then_some(outcome.trace.digest);
        let lacking = test.variables.iter().find(|name| {
            std::env::var_os(name).is_none() && !outcome.accesses.variables.contains(*name)
        });
        if trace == Some(test.trace) && lacking.is_none() {
            match run {
                0 => {}
                1 if pool.jobs() > 1 => trust.keep_alone(),
                _ => trust.note_that_it_varies(),
            }
            return Ok(Ok(()));
        }
        seen.extend((run > 0).then_some((trace, lacking)));
        output = outcome.output;
    }
    if seen.iter().any(|it| *it != seen[0]) {
        trust.note_that_it_varies();
        return Ok(Ok(()));
    }
    mismatch(match seen[0] {
        (Some(trace), Some(name)) if trace == test.trace => format!("reads the variable {name}, which the planner had and this machine lacks"),
        (Some(_), _) => "does not do here what it did for the planner; it may skip for want of a variable or a service".to_owned(),
        (None, _) => format!("passed for the planner, and fails here with no mutant on:\n{}", without_variables(output.trim())),
    })
}
