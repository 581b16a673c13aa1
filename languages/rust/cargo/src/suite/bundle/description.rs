//! The file in a bundle that says how to start each test.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::{env, fs};

use camino::{Utf8Component, Utf8PathBuf};
use mutare_language::LanguageError::BadBundle;
use mutare_language::{BuildContext, LanguageError, TestList, Unpacked, tool};
use mutare_rust_harness::{BUILD_TREE, Call, Executables, Harness, control_folder};
use mutare_sandbox::Overlay;
use serde::{Deserialize, Serialize};

use super::{LeftOut, variables};

#[derive(Serialize, Deserialize)]
pub(crate) struct Description {
    pub(super) architecture: String,
    pub(super) most_at_once: Option<usize>,
    pub(super) left_out: LeftOut,
    pub(super) calls: Vec<PortableCall>,
    /// With positions in `calls`.
    pub(super) executables: Executables<usize>,
}

/// A call with only the variables that owe nothing to the planner's machine.
#[derive(Serialize, Deserialize)]
pub(super) struct PortableCall {
    pub(super) runner: Vec<String>,
    pub(super) program: std::path::PathBuf,
    pub(super) arguments: Vec<String>,
    pub(super) folder: std::path::PathBuf,
    pub(super) variables: BTreeMap<String, String>,
}

impl Description {
    pub(super) fn path(context: &BuildContext) -> Utf8PathBuf {
        context.state.join("bundle/tests.json")
    }

    /// Holds the metamutant's source, and whatever else the build added to the project.
    pub(super) fn changes(context: &BuildContext) -> Utf8PathBuf {
        context.state.join("bundle/changes")
    }

    pub(crate) fn open(unpacked: &Unpacked) -> Result<(Harness, TestList, LeftOut), LanguageError> {
        let Unpacked { context, manifest, .. } = *unpacked;
        let read = || Ok(serde_json::from_slice(&fs::read(Self::path(context))?)?);
        let Self { architecture, most_at_once, left_out, calls, executables } = read()
            .map_err(|error: std::io::Error| BadBundle(format!("its list of tests: {error}")))?;
        if architecture != env::consts::ARCH {
            return Err(BadBundle(format!(
                "it is for {architecture}, and this is {}",
                env::consts::ARCH
            )));
        }
        let of_this_machine = variables::inherited(&context.supervisor);
        let call = |PortableCall { runner, program, arguments, folder, variables }| {
            let variables = variables::joined(variables, &of_this_machine);
            Arc::new(Call { runner, program, arguments, folder, variables })
        };
        let calls = Vec::from_iter(calls.into_iter().map(call));
        // That folder is emptied between tests.
        let is_ours = |scratch: &Utf8PathBuf| {
            scratch.starts_with(context.state.join("target"))
                && !scratch.components().any(|it| it == Utf8Component::ParentDir)
        };
        let executables = executables
            .with_calls(|&position| calls.get(position).cloned())
            .filter(|it| it.is_for(manifest.map.mutants.len()) && it.scratch.iter().all(is_ours))
            .ok_or_else(|| BadBundle("its list of tests does not fit the run".to_owned()))?;

        context.mirror.adopt_changes(&Self::changes(context))?;
        tool::empty_folder(&control_folder(context))?;
        let tree = context.mirror.tree(BUILD_TREE, Overlay::new())?;
        let tests = TestList { most_at_once, selects_exactly: true, ..TestList::default() };
        Ok((Harness::open(context.clone(), executables, tree)?, tests, left_out))
    }
}
