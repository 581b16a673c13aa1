//! What all jobs share while they run one build's tests, and the reading of a probe's record.

use camino::Utf8PathBuf;
use mutare_language::{BuildContext, LanguageError, Shortcut, Switch, Trace, tool};
use mutare_sandbox::{Reader, Tree, is_empty};
use mutare_schema::{Digest, Ordinal};

use crate::Executables;
use crate::control::Control;

/// The name of the tree in which the tests are compiled.
pub const BUILD_TREE: &str = "build";

pub struct Harness {
    pub context: BuildContext,
    pub executables: Executables,
    /// The paths that are compiled into the tests lead here.
    pub build_tree: Tree,
    strays: Control,
}

impl Harness {
    pub fn open(
        context: BuildContext,
        executables: Executables,
        mut build_tree: Tree,
    ) -> Result<Self, LanguageError> {
        let strays = Control::for_strays(&control_folder(&context), record_size(&executables))?;
        executables.scratch.as_deref().map(tool::empty_folder).transpose()?;
        build_tree.set_links(executables.programs.clone())?;
        build_tree.watch();
        build_tree.set_reader(Reader::Tests);
        Ok(Self { context, executables, build_tree, strays })
    }

    pub fn is_disturbed(&self) -> bool {
        self.build_tree.is_disturbed() || !self.executables.scratch.as_deref().is_none_or(is_empty)
    }

    pub fn restore(&self) -> Result<(), LanguageError> {
        self.executables.scratch.as_deref().map(tool::empty_folder).transpose()?;
        Ok(self.build_tree.restore()?)
    }

    /// What processes that found no job's control file reached: anything, if the record is damaged.
    pub fn strays(&self) -> Trace {
        let trace = |hits| self.trace(hits, Switch::Probe);
        let any = || Trace { cells: None, ..trace(vec![1; record_size(&self.executables)]) };
        self.strays.hits().map_or_else(any, trace)
    }

    /// Whether any process has run the project's code where no job could see it.
    pub(crate) fn has_strays(&self) -> bool {
        !self.strays.counts().is_ok_and(|it| it.steps == 0)
    }

    /// `hits` has a byte for each mutant, then for each cell of coverage, and then, backwards, for
    /// each cell of a watched comparison.
    pub(crate) fn trace(&self, mut hits: Vec<u8>, switch: Switch) -> Trace {
        let Executables { wiring, separations, .. } = &self.executables;
        let is_reached = |mutant: &Ordinal| {
            wiring[mutant.index()].is_some_and(|it| hits[it.point as usize] != 0)
        };
        let reached = (0..wiring.len() as u32).map(Ordinal).filter(is_reached).collect();
        let is_of_a_table =
            |&cell: &u32| cell as usize >= separations.cells - separations.cells_of_tables;
        let is_unset = |cell: &u32| {
            hits[hits.len() - 1 - *cell as usize] == 0
                && (switch == Switch::WatchTables || !is_of_a_table(cell))
        };
        let watched = || separations.of_mutants.iter().filter(|(it, _)| is_reached(it));
        let alike = watched().filter(|(_, cells)| cells.iter().all(is_unset));
        let alike = alike.map(|(mutant, _)| *mutant).collect();
        let holds_tables = self.context.shortcuts.has(Shortcut::UnreadTables)
            && watched().any(|(_, cells)| cells.iter().any(is_of_a_table));

        // Runs that watch tables are compared with those that do not.
        let first = hits.len() - separations.cells;
        hits[first..][..separations.cells_of_tables].fill(0);
        Trace {
            digest: Some(Digest::of_content(&hits)),
            reached: Some(reached),
            alike,
            holds_tables,
            cells: Some(memchr::memchr_iter(1, &hits).map(|number| number as u64).collect()),
            ..Trace::default()
        }
    }
}

/// How many bytes a probe can set.
pub(crate) fn record_size(built: &Executables) -> usize {
    built.wiring.len() + built.point_cells + built.separations.cells
}

pub fn control_folder(context: &BuildContext) -> Utf8PathBuf {
    context.state.join("control")
}

/// Holds each doctest's executable in a folder of its own. A doctest may write there, as it may in
/// rustdoc's temporary folder.
pub fn doctest_folder(context: &BuildContext) -> Utf8PathBuf {
    context.state.join("recording/calls")
}

pub fn job_tree_name(job: usize) -> String {
    format!("job-{job}")
}
