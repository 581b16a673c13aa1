//! Compiling one layout after another in the same tree.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;

use camino::Utf8Path;
use mutare_language::points::PointReader;
use mutare_language::span::Span;
use mutare_language::{LanguageError, tool};
use mutare_sandbox::{Overlay, ProcessGroup, Tree};
use mutare_schema::{Layout, Ordinal};

use super::marks::{self, CompilerNotes};
use super::render;
use crate::apps::App;
use crate::mix::{Mix, empty_folder, write};
use crate::survey::{Catalog, File};

/// Mix says this of a flag that mutare passes, and not the user.
const ADVICE: &str = "--no-verification flag is only recommended with MIX_DEBUG=1";

pub(crate) struct Builder<'a> {
    mix: &'a Mix,
    catalog: &'a Catalog,
    apps: &'a [App],
    process_group: ProcessGroup,
    /// `None` until the first build, so that a kept tree is not rewritten for nothing.
    built: Option<Built>,
    /// Of the last build.
    notes: CompilerNotes,
}

pub(crate) struct Built {
    /// Where the code was compiled, and so where its compile-time paths lead.
    pub(crate) tree: Tree,
    pub(crate) overlay: Overlay,
    /// The mutants that were reached while compiling.
    pub(crate) ran: BTreeSet<Ordinal>,
}

#[derive(Default)]
pub(super) struct Build {
    /// What the compiler printed, if it failed.
    pub(super) failure: Option<String>,
    /// The mutants whose switches the compiler came to.
    pub(super) compiled: BTreeSet<Ordinal>,
    ran: BTreeSet<Ordinal>,
    /// The files that the compiler came to.
    pub(super) files: HashSet<String>,
    /// By file: the name and line of each call of a macro that is not Kernel's.
    pub(super) macros: HashMap<String, Vec<(String, u32)>>,
}

impl<'a> Builder<'a> {
    pub(crate) fn new(
        mix: &'a Mix,
        catalog: &'a Catalog,
        apps: &'a [App],
    ) -> Result<Self, LanguageError> {
        Ok(Self {
            mix,
            catalog,
            apps,
            process_group: mix.context.supervisor.process_group()?,
            built: None,
            notes: CompilerNotes::default(),
        })
    }

    pub(crate) fn build_as_planned(&mut self, layout: &Layout) -> Result<(), LanguageError> {
        self.build(layout)?.failure.map_or(Ok(()), |it| Err(LanguageError::PlanDoesNotBuild(it)))
    }

    /// For the last build, which had this layout.
    pub(crate) fn point_reader(&self, layout: &Layout) -> PointReader {
        marks::point_reader(self.catalog, layout, &self.notes)
    }

    pub(crate) fn finish(self) -> Built {
        self.built.expect("a build was made")
    }

    pub(super) fn build(&mut self, layout: &Layout) -> Result<Build, LanguageError> {
        let overlay = render::overlay(self.catalog, layout);
        self.built = None;
        let tree = self.mix.context.mirror.tree("build", overlay.clone())?;
        let (memory, report) = (self.mix.home.join("notes"), self.mix.home.join("report"));
        let mut command = self.mix.call(tree.root(), "mutare_compiler", "main");
        command.args([&memory, &report]);
        loop {
            write(&report, "")?;
            let ended = tool::finish(&mut self.process_group, &mut command)?;
            let notes = fs::read_to_string(&report).map_err(LanguageError::io(&report))?;
            self.notes = CompilerNotes::read(&notes);
            // With its memory gone, the next build compiles every file.
            if notes != "stale\n" {
                let output = [&ended.stdout, &ended.stderr].map(|it| tool::text(it)).join("\n");
                let output = output.replace(ADVICE, "").trim().to_owned();
                tracing::trace!("{output}");
                let failure = (!ended.end.is_success()).then_some(output);
                let build = self.read(&notes, tree.root(), Build { failure, ..Build::default() });
                self.built = Some(Built { tree, overlay, ran: build.ran.clone() });
                return Ok(build);
            }
        }
    }

    fn read(&self, notes: &str, root: &Utf8Path, mut build: Build) -> Build {
        // The compiler may have come to a file through a link.
        let real = |file: &str| {
            let real = root.join(file).canonicalize_utf8().ok();
            real.and_then(|it| pathdiff::diff_utf8_paths(it, root))
                .map_or_else(|| file.to_owned(), String::from)
        };
        let mut macros = HashMap::<_, Vec<_>>::new();
        let mutant = |key: &str| self.catalog.by_key.get(&key.parse().ok()?).copied();
        for note in notes.lines() {
            match note.split('\t').collect::<Vec<_>>()[..] {
                ["compiled", key, _] => build.compiled.extend(mutant(key)),
                ["ran", key] => build.ran.extend(mutant(key)),
                ["macro", name, line, file] => {
                    let call = (name.to_owned(), line.parse().unwrap_or(0));
                    macros.entry(file).or_default().push(call);
                }
                ["file", _, file] => drop(build.files.insert(real(file))),
                _ => {}
            }
        }
        build.macros = macros.into_iter().map(|(file, calls)| (real(file), calls)).collect();
        build
    }

    /// Those of one file's `mutants` whose plain edit does not compile. The last build must have
    /// succeeded.
    pub(super) fn unviable(
        &mut self,
        file: &File,
        mutants: &[Ordinal],
    ) -> Result<Vec<Ordinal>, LanguageError> {
        let (text, folder) = (&file.source.text, self.mix.home.join("plain"));
        empty_folder(&folder)?;
        let (report, app) = (folder.join("report"), &self.apps[file.app]);
        let root = self.built.as_ref().expect("a build was made").tree.root();
        let mut command = self.mix.call(root, "mutare_compiler", "check");
        command
            .arg(&app.name)
            .arg(root.join(&app.folder))
            .arg(file.source.path.as_str())
            .arg(&report);
        let edited =
            mutants.iter().map(|&it| self.catalog.edit(it).apply(text, Span::new(0, text.len())));
        // The unedited file comes last, to show that it is the edits that fail.
        for (index, version) in edited.chain([text.clone()]).enumerate() {
            let path = folder.join(index.to_string());
            write(&path, &version)?;
            command.arg(path);
        }
        write(&report, "")?;
        // The edits' code may run as they compile.
        let context = &self.mix.context;
        let mut process_group = context.test_supervisor.process_group(&[
            &folder,
            &context.mirror.tree_base("build"),
            &self.mix.build(),
        ])?;
        tool::finish(&mut process_group, command.env("TMPDIR", &folder))?;
        let answers = fs::read_to_string(&report).map_err(LanguageError::io(&report))?;
        let is_sound = answers.lines().nth(mutants.len()) == Some("ok");
        let failed = mutants.iter().zip(answers.lines()).filter(|(_, answer)| *answer == "error");
        Ok(failed.map(|(&mutant, _)| mutant).filter(|_| is_sound).collect())
    }
}
