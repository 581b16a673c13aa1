//! Compiling one layout after another with Mix, in the same tree.

use std::collections::{BTreeSet, HashMap};
use std::fs;

use camino::Utf8Path;
use mutare_language::points::PointReader;
use mutare_language::{LanguageError, tool};
use mutare_sandbox::{Overlay, ProcessGroup, Tree};
use mutare_schema::{Layout, Mark, Ordinal};

use super::compiler::{CompileResult, Compiler, Question, QuestionKind};
use super::{marks, render};
use crate::apps::App;
use crate::mix::{Mix, empty_folder, write};
use crate::survey::{Catalog, Key};

/// Removed from Mix's output, since the flag is mutare's and not the user's.
const ADVICE: &str = "--no-verification flag is only recommended with MIX_DEBUG=1";

pub(crate) struct Builder<'a> {
    mix: &'a Mix,
    catalog: &'a Catalog,
    apps: &'a [App],
    process_group: ProcessGroup,
    /// `None` until the first build, so that a kept tree is not rewritten for nothing.
    built: Option<Built>,
    last: CompileResult,
}

pub(crate) struct Built {
    /// Where the code was compiled, and so where its compile-time paths lead.
    pub(crate) tree: Tree,
    pub(crate) overlay: Overlay,
    /// The mutants that were reached while compiling.
    pub(crate) ran: BTreeSet<Ordinal>,
    pub(crate) entered: BTreeSet<Mark>,
    /// By file: each mark, with the line of its clause.
    pub(crate) marks: HashMap<String, Vec<(Mark, u32)>>,
}

impl Built {
    fn new(tree: Tree, overlay: Overlay, compiled: &CompileResult, catalog: &Catalog) -> Self {
        let ran = compiled.ran.iter().filter_map(|key| catalog.by_key.get(key)).copied().collect();
        Self {
            tree,
            overlay,
            ran,
            entered: compiled.entered.clone(),
            marks: compiled.marks.clone(),
        }
    }

    /// For a build of `layout` that came in a bundle.
    pub(crate) fn unpacked(
        mix: &Mix,
        catalog: &Catalog,
        layout: &Layout,
    ) -> Result<Self, LanguageError> {
        let overlay = render::overlay(catalog, layout);
        let tree = mix.context.mirror.tree("build", overlay.clone())?;
        let notes = fs::read_to_string(mix.report()).map_err(LanguageError::io(&mix.report()))?;
        let compiled = read_notes(&notes, tree.root());
        Ok(Self::new(tree, overlay, &compiled, catalog))
    }
}

impl<'a> Builder<'a> {
    pub(crate) fn new(
        mix: &'a Mix,
        catalog: &'a Catalog,
        apps: &'a [App],
    ) -> Result<Self, LanguageError> {
        let process_group = mix.context.supervisor.process_group()?;
        Ok(Self { mix, catalog, apps, process_group, built: None, last: CompileResult::default() })
    }

    pub(crate) fn build_as_planned(&mut self, layout: &Layout) -> Result<(), LanguageError> {
        self.build(layout)?.failure.map_or(Ok(()), |it| Err(LanguageError::PlanDoesNotBuild(it)))
    }

    /// `layout` must be that of the last build.
    pub(crate) fn point_reader(&self, layout: &Layout) -> PointReader {
        marks::point_reader(self.catalog, layout, &self.last)
    }

    pub(crate) fn finish(self) -> Built {
        self.built.expect("a build was made")
    }
}

impl Compiler for Builder<'_> {
    fn build(&mut self, layout: &Layout) -> Result<CompileResult, LanguageError> {
        let overlay = render::overlay(self.catalog, layout);
        self.built = None;
        let tree = self.mix.context.mirror.tree("build", overlay.clone())?;
        let (memory, report) = (self.mix.home.join("notes"), self.mix.report());
        let mut command = self.mix.call(tree.root(), "mutare_compiler", "main");
        command.args([&memory, &report]);
        let (ended, notes) = loop {
            write(&report, "")?;
            tracing::debug!("compiling the project");
            let ended = tool::finish(&mut self.process_group, &mut command)?;
            let notes = fs::read_to_string(&report).map_err(LanguageError::io(&report))?;
            // A stale build has deleted `memory`, so the next one compiles every file.
            if notes != "stale\n" {
                break (ended, notes);
            }
        };
        let output = [&ended.stdout, &ended.stderr].map(|it| tool::text(it)).join("\n");
        let output = output.replace(ADVICE, "").trim().to_owned();
        tracing::trace!("{output}");
        let failure = (!ended.end.is_success()).then_some(output);
        self.last = CompileResult { failure, ..read_notes(&notes, tree.root()) };
        self.built = Some(Built::new(tree, overlay, &self.last, self.catalog));
        Ok(self.last.clone())
    }

    fn answer(&mut self, questions: &[Question]) -> Result<Vec<Vec<bool>>, LanguageError> {
        if questions.is_empty() {
            return Ok(Vec::new());
        }
        let folder = self.mix.home.join("trials");
        empty_folder(&folder)?;
        let root = self.built.as_ref().expect("a build was made").tree.root();
        let mut list = String::new();
        for (number, Question { file, kind, versions }) in questions.iter().enumerate() {
            for (index, version) in versions.iter().enumerate() {
                write(&folder.join(format!("{number}-{index}")), version)?;
            }
            let file = &self.catalog.files[*file];
            let App { name, folder, .. } = &self.apps[file.app];
            let (path, count) = (&file.source.path, versions.len());
            let kind = match kind {
                QuestionKind::Fails => "fails".to_owned(),
                QuestionKind::Same => "same".to_owned(),
                QuestionKind::Unread(lines) => {
                    lines.iter().fold("unread".to_owned(), |all, line| format!("{all}\t{line}"))
                }
            };
            list += &format!("{name}\t{}\t{path}\t{count}\t{kind}\n", root.join(folder));
        }
        let report = folder.join("answers");
        write(&folder.join("questions"), &list)?;
        write(&report, "")?;
        tracing::debug!(
            "trying {} versions of single files",
            questions.iter().map(|it| it.versions.len()).sum::<usize>()
        );
        let mut command = self.mix.call(root, "mutare_trials", "main");
        // The edits' code may run as they compile.
        let context = &self.mix.context;
        let writable = [&*folder, &context.mirror.tree_base("build"), &self.mix.build()];
        let mut process_group = context.test_supervisor.process_group(&writable)?;
        let ended = tool::finish(&mut process_group, command.arg(&folder).env("TMPDIR", &folder))?;
        tracing::trace!("{}", tool::text(&ended.stderr));
        let answers = fs::read_to_string(&report).map_err(LanguageError::io(&report))?;
        let mut answers =
            answers.lines().map(|line| line.split('\t').map(|it| it == "true").collect());
        Ok(questions.iter().map(|_| answers.next().unwrap_or_default()).collect())
    }
}

/// Reads the report that `compiler.exs` writes.
fn read_notes(notes: &str, root: &Utf8Path) -> CompileResult {
    let (mut build, mut macros) = (CompileResult::default(), HashMap::<_, Vec<_>>::new());
    let mut marks = HashMap::<_, Vec<_>>::new();
    // The compiler may have come to a file through a link.
    let real = |file: &str| {
        let real = root.join(file).canonicalize_utf8().ok();
        real.map_or(file.into(), |real| mutare_sandbox::relative_path(root, &real).into_string())
    };
    for note in notes.lines() {
        match note.split('\t').collect::<Vec<_>>()[..] {
            ["compiled", key, _] => build.compiled.extend(key.parse::<Key>()),
            ["refused", key, _] => build.refused.extend(key.parse::<Key>()),
            ["inspected", name, file] => {
                build.inspected.entry(real(file)).or_default().push(name.into())
            }
            ["ran", key] => build.ran.extend(key.parse::<Key>()),
            ["entered", mark] => build.entered.extend(mark.parse().map(Mark)),
            ["marked", mark, line, file] => {
                marks
                    .entry(file)
                    .or_default()
                    .extend(mark.parse().map(Mark).ok().zip(line.parse().ok()));
            }
            ["macro", name, line, file] => {
                macros.entry(file).or_default().push((name.to_owned(), line.parse().unwrap_or(0)));
            }
            ["file", _, file] => drop(build.files.insert(real(file))),
            _ => {}
        }
    }
    build.macros = macros.into_iter().map(|(file, calls)| (real(file), calls)).collect();
    build.marks = marks.into_iter().map(|(file, marks)| (real(file), marks)).collect();
    build
}
