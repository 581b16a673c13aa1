//! Unit and integration tests.

use std::collections::BTreeSet;
use std::sync::Arc;

use cargo_metadata::{Artifact, Target};
use mutare_language::{LanguageError, tool};
use mutare_rust_harness::{BUILD_TREE, Call, Expectation, Test, WorkingDir};
use mutare_rust_instrument::paths;
use mutare_sandbox::{ProcessGroup, Timer};

use super::Ways;
use crate::builder::{Builder, CargoBuild};
use crate::toml_file;
use crate::workspace::{Ignored, TestArguments};

const ONE_THREAD: &str = "--test-threads=1";

/// A recorded call of a test executable.
pub(super) struct Labelled<'a> {
    /// The same on every machine, and for no other executable.
    pub(super) label: String,
    built: &'a Artifact,
    pub(super) call: Arc<Call>,
    pub(super) arguments: Vec<String>,
}

/// In the order of the labels.
pub(super) fn labelled(
    calls: Vec<(Call, Vec<String>)>,
    build: &CargoBuild,
) -> Result<Vec<Labelled<'_>>, LanguageError> {
    let executables = &build.artifacts.test_executables;
    let mut labelled = Vec::new();
    for (call, arguments) in calls {
        let is_called =
            |built: &&Artifact| built.executable.as_ref().is_some_and(|path| *path == call.program);
        let built = executables.iter().find(is_called).ok_or_else(|| LanguageError::Tool {
            tool: "cargo test".to_owned(),
            output: format!("it ran {}, which it did not report building", call.program.display()),
        })?;
        let Target { src_path, name, .. } = &built.target;
        let mut label =
            paths::relative(src_path, &build.root).map_or(name.clone(), |it| it.to_string());
        if executables.iter().filter(|other| other.target.src_path == *src_path).count() > 1 {
            label += &format!(" in {}/{name}", call.package());
        }
        labelled.push(Labelled { label, built, call: Arc::new(call), arguments });
    }
    labelled.sort_by(|one, other| one.label.cmp(&other.label));
    Ok(labelled)
}

/// One group for each executable that has a test. Each filter must match one of these tests, or one
/// of `doctests`.
pub(super) fn groups(
    calls: Vec<(Call, Vec<String>)>,
    build: &CargoBuild,
    builder: &Builder,
    doctests: BTreeSet<String>,
) -> Result<Vec<Ways>, LanguageError> {
    let (context, chosen) = (&builder.context, builder.selection.test_arguments());
    // A harness of the project's own may run its tests when asked for a list.
    let writable = [&*context.state, &context.mirror.tree_base(BUILD_TREE)];
    let group = &mut context.test_supervisor.process_group(&writable)?;
    let (mut groups, mut names) = (Vec::new(), doctests);
    for Labelled { label, built, call, .. } in labelled(calls, build)? {
        let test = |name: &str, arguments: Vec<String>, folder, timer| Test {
            name: format!("{label}: {name}"),
            calls: vec![Arc::clone(&call)],
            arguments,
            expectation: Expectation::Success,
            folder,
            timer,
        };
        let is_standard = has_the_standard_harness(built)?;
        let (timer, option) = match is_standard {
            true => (Timer::FixedAfterTheHarness, ONE_THREAD),
            false => (Timer::Fixed, "--nocapture"),
        };
        let listed = match list_chosen(&call, chosen, group) {
            Err(LanguageError::Red(_)) if !is_standard => BTreeSet::new(),
            listed => listed?,
        };
        let alone = |name: &String| {
            let words = ["--exact", name, option].into_iter().chain(chosen.ignored().flag());
            test(name, words.map(str::to_owned).collect(), WorkingDir::OfTheJob, timer)
        };
        let each: Vec<Test> = listed.iter().map(alone).collect();
        let together =
            vec![test("all tests together", chosen.words(), WorkingDir::OfTheBuild, timer)];
        if !is_standard {
            // One that does not know `--ignored` seems to have no test.
            if listed.is_empty() && chosen.idle_filter(&names).is_some() {
                names.extend(list(&call, &chosen.choice(), group).unwrap_or_default());
            }
            let main = vec![test("main", chosen.words(), WorkingDir::OfTheJob, timer)];
            let each = can_choose_each(&call, &listed, group).then_some(each);
            groups.push(each.into_iter().chain([main, together]).collect());
        } else if !each.is_empty() {
            // One thread first, because the order of the tests is then always the same.
            let in_order = [chosen.choice(), vec![ONE_THREAD.to_owned()]].concat();
            let in_order =
                vec![test("all tests in order", in_order, WorkingDir::OfTheBuild, timer)];
            groups.push(vec![each, in_order, together]);
        }
        names.extend(listed);
    }
    check_filters(chosen, &names).map(|()| groups)
}

pub(super) fn check_filters(
    chosen: &TestArguments,
    names: &BTreeSet<String>,
) -> Result<(), LanguageError> {
    let idle = |it| {
        LanguageError::BadTestArguments(format!("the filter `{it}` matches no test that would run"))
    };
    chosen.idle_filter(names).map(idle).map_or(Ok(()), Err)
}

/// Whether a harness of the project's own takes `--exact` to mean that test and no other. One that
/// did not would pass without running it.
fn can_choose_each(call: &Call, names: &BTreeSet<String>, group: &mut ProcessGroup) -> bool {
    let mut chooses = |name: &String| {
        list(call, &["--exact".to_owned(), name.clone()], group)
            .is_ok_and(|it| it.iter().eq([name]))
    };
    names.len() > 1 && names.iter().all(&mut chooses)
}

/// A plain list has the ignored tests too.
fn list_chosen(
    call: &Call,
    chosen: &TestArguments,
    group: &mut ProcessGroup,
) -> Result<BTreeSet<String>, LanguageError> {
    let listed = list(call, &chosen.choice(), group)?;
    if listed.is_empty() || chosen.ignored() != Ignored::LeftOut {
        return Ok(listed);
    }
    let ignored = list(call, &["--ignored".to_owned()], group)?;
    Ok(&listed - &ignored)
}

fn list(
    call: &Call,
    filter: &[String],
    group: &mut ProcessGroup,
) -> Result<BTreeSet<String>, LanguageError> {
    let mut command = call.command(0);
    let listed = group.capture(command.args(["--list", "--format", "terse"]).args(filter))?;
    if !listed.end.is_success() {
        return Err(LanguageError::Red(tool::text(&listed.stderr)));
    }
    let listing = tool::text(&listed.stdout);
    let names = listing
        .lines()
        .filter_map(|line| line.strip_suffix(": test").or(line.strip_suffix(": benchmark")));
    Ok(names.map(str::to_owned).collect())
}

fn has_the_standard_harness(built: &Artifact) -> Result<bool, LanguageError> {
    let (manifest, target) = (toml_file::read(&built.manifest_path)?, &built.target);
    let kinds = [
        ("bin", target.is_bin()),
        ("test", target.is_test()),
        ("bench", target.is_bench()),
        ("example", target.is_example()),
    ];
    let declared = match kinds.into_iter().find(|(_, is_its_kind)| *is_its_kind) {
        Some((kind, _)) => manifest.get(kind).and_then(toml::Value::as_array).and_then(|targets| {
            targets.iter().find(|declared| {
                declared.get("name").and_then(toml::Value::as_str) == Some(&target.name)
            })
        }),
        None => manifest.get("lib"),
    };
    Ok(declared.and_then(|declared| declared.get("harness")?.as_bool()).unwrap_or(true))
}
