//! A Mix project or umbrella behind the language interface.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use mutare_edits::CommandSuite;
use mutare_language::{
    Build, BuildContext, BuildOutput, Engine, LanguageError, LayoutChoice, Program, Project,
    ProjectPaths, Shortcut, Sources, TestList, Unpacked, as_typed, environment,
};
use mutare_sandbox::ProcessGroup;
use mutare_schema::{
    BuildOptions, LockFile, Map, Ordinal, Policy, Reason, RelPath, Toolchain, Verdict,
};

use super::apps::App;
use super::description::Description;
use super::metamutant::{self, Builder, Built};
use super::mix::Mix;
use super::mix_commands::MixCommands;
use super::suite::MixSuite;
use super::survey::Catalog;
use super::{parts, quarantine};

/// The option that names the apps to mutate.
const PACKAGE: &str = "package";

pub(super) struct MixProject {
    description: Description,
    project_paths: ProjectPaths,
    options: BuildOptions,
    /// The source files of each app that is not mutated.
    unselected: BTreeMap<String, Vec<RelPath>>,
}

impl MixProject {
    pub(super) fn read(
        dir: &Utf8Path,
        given: &BuildOptions,
        process_group: &mut ProcessGroup,
    ) -> Result<Self, LanguageError> {
        let refuse = |problem: String| Err(LanguageError::BadProject(problem));
        if let Some(option) =
            given.keys().find(|key| ![PACKAGE, "workspace", "exclude"].contains(&key.as_str()))
        {
            let option = as_typed(option);
            return refuse(format!("{option} is for Cargo, and this is a Mix project"));
        }
        let nearest = dir.ancestors().find(|it| it.join("mix.exs").is_file()).unwrap_or(dir);
        let mut description = umbrella_around(nearest, process_group)?
            .map_or_else(|| Description::ask(nearest, process_group), Ok)?;

        let member = description.apps.iter().filter(|app| {
            description.root != nearest && description.root.join(&app.folder) == nearest
        });
        let mut chosen = match given.get(PACKAGE) {
            _ if given.contains_key("workspace") => Vec::new(),
            Some(names) => names.clone(),
            None => member.map(|app| app.name.clone()).collect(),
        };
        chosen.sort();
        chosen.dedup();
        let Description { root, apps, sources, .. } = &mut description;
        if let Some(name) = chosen.iter().find(|&name| apps.iter().all(|app| app.name != *name)) {
            return refuse(format!("it has no app named `{name}`"));
        }
        let is_chosen = |app: &App| chosen.is_empty() || chosen.contains(&app.name);
        let mut unselected = BTreeMap::<_, Vec<_>>::new();
        for (path, app) in sources {
            if let Some(app) = app.take_if(|app| !is_chosen(&apps[*app])) {
                unselected.entry(apps[app].name.clone()).or_default().push(path.clone());
            }
        }
        let members = apps.iter().filter(|app| is_chosen(app)).map(|app| root.join(&app.folder));
        let project_paths =
            ProjectPaths { members: members.collect(), ..project_paths(&description) };
        let options = (!chosen.is_empty()).then(|| (PACKAGE.to_owned(), chosen));
        let options = options.into_iter().collect();
        Ok(Self { project_paths, description, options, unselected })
    }
}

/// Compiles nothing of the project, and needs no fetched dependency.
pub(super) fn open_bundle(unpacked: &Unpacked) -> Result<Build, LanguageError> {
    let Unpacked { context, manifest, layout, root, sources } = *unpacked;
    let project = MixProject::read(
        root,
        &manifest.artifact.options,
        &mut context.supervisor.process_group()?,
    )?;
    let description = &project.description;
    for (name, here) in description.versions() {
        if let Some(planned) = manifest.artifact.toolchain.get(&name).filter(|it| **it != here) {
            return Err(LanguageError::BadBundle(format!(
                "it is for {name} {planned}, and this machine has {here}"
            )));
        }
    }
    let catalog = Catalog::survey(&description.sources, sources)?;
    if catalog.map.mutants != manifest.map.mutants {
        return Err(LanguageError::BadBundle(
            "its mutants are not those of this source".to_owned(),
        ));
    }
    let mix = Mix::in_place(context, description);
    // A project with no dependencies has no archive there.
    std::fs::create_dir_all(mix.deps()).map_err(LanguageError::io(&mix.deps()))?;
    let built = Built::unpacked(&mix, &catalog, layout)?;
    let edits = metamutant::unswitched(&catalog, layout, &built.ran);
    let (suite, job, tests) =
        MixSuite::load(mix, built, &catalog, &description.apps, &edits, &manifest.policy)?;
    let output = BuildOutput { tests: TestList { edits, ..tests }, ..BuildOutput::default() };
    Ok(suite.into_build(job, output))
}

/// Mix itself looks two folders up.
fn umbrella_around(
    app: &Utf8Path,
    process_group: &mut ProcessGroup,
) -> Result<Option<Description>, LanguageError> {
    let is_umbrella = |root: &&Utf8Path| {
        std::fs::read_to_string(root.join("mix.exs")).is_ok_and(|text| text.contains("apps_path"))
    };
    let Some(root) = app.ancestors().nth(2).filter(is_umbrella) else { return Ok(None) };
    let umbrella = Description::ask(root, process_group)?;
    Ok(umbrella.apps.iter().any(|it| root.join(&it.folder) == app).then_some(umbrella))
}

fn project_paths(description: &Description) -> ProjectPaths {
    let Description { root, deps, build, local, .. } = description;
    let mut build_folders = vec![root.join("_build"), build.clone()];
    build_folders.extend(local.iter().flat_map(|it| [it.join("_build"), it.join("deps")]));
    build_folders.push(deps.clone());
    build_folders.retain(|folder| !local.iter().any(|path| path.starts_with(folder)));
    let outside = local.iter().filter(|path| !path.starts_with(root) && path.exists());
    ProjectPaths {
        root: root.clone(),
        outside: outside.cloned().collect(),
        build_folders,
        members: Vec::new(),
        in_place: vec![deps.clone()],
    }
}

impl Project for MixProject {
    fn project_paths(&self) -> &ProjectPaths {
        &self.project_paths
    }

    fn options(&self) -> &BuildOptions {
        &self.options
    }

    /// Takes the project's lock file, ignored or not, and resolves and fetches nothing. Mix
    /// evaluates that file, so a manifest's is never used.
    fn resolve(
        &self,
        _: &BuildContext,
        _: Option<&LockFile>,
    ) -> Result<(Option<LockFile>, Toolchain), LanguageError> {
        let place = &self.description.lock;
        let mut toolchain = environment::overridden();
        toolchain.extend(self.description.versions());
        let path = RelPath::new(self.description.relative(place).as_str());
        let (true, Ok(path)) = (place.is_file(), path) else { return Ok((None, toolchain)) };
        let text = std::fs::read_to_string(place).map_err(LanguageError::io(place))?;
        Ok((Some(LockFile { path, text }), toolchain))
    }

    fn survey(&self, sources: &dyn Sources) -> Result<Box<dyn Program>, LanguageError> {
        let mut catalog = Catalog::survey(&self.description.sources, sources)?;
        catalog.map.unselected = self.unselected.keys().cloned().collect();
        for (app, paths) in self.unselected.iter().filter(|_| sources.has_a_diff()) {
            Catalog::skip_changed(paths.iter(), app, sources)?;
        }
        Ok(Box::new(Surveyed { catalog, description: self.description.clone() }))
    }
}

struct Surveyed {
    catalog: Catalog,
    description: Description,
}

impl Program for Surveyed {
    fn map(&self) -> &Map {
        &self.catalog.map
    }

    fn files_in_scope(&self) -> Vec<RelPath> {
        self.catalog.files.iter().map(|file| file.source.path.clone()).collect()
    }

    fn left_out(&self, mutant: Ordinal) -> Option<Reason> {
        self.catalog.edit(mutant).left_out
    }

    fn needing_a_build(&self, policy: &Policy) -> BTreeSet<Ordinal> {
        let left_out = self.catalog.left_out(policy);
        let measured = self.map().ordinals().filter(|it| !left_out.contains_key(it));
        &measured.collect() - &metamutant::switchable(&self.catalog, policy)
    }

    fn build(
        &self,
        context: &BuildContext,
        policy: &Policy,
        layout: LayoutChoice,
    ) -> Result<Build, LanguageError> {
        let Self { catalog, description } = self;
        let mix = Mix::install(context, description)?;
        let mut builder = Builder::new(&mix, catalog, &description.apps)?;
        let wants_parts = layout.given().is_none() && context.shortcuts.has(Shortcut::Reuse);
        let (layout, mut settled) = match layout.given() {
            Some(layout) => builder.build_as_planned(layout).map(|()| (layout.clone(), [].into())),
            None => metamutant::find_layout(catalog, &mut builder, policy),
        }?;
        let points = builder.point_reader(&layout);
        let built = builder.finish();
        let edits = metamutant::unswitched(catalog, &layout, &built.ran);
        let load =
            || MixSuite::load(mix.clone(), built, catalog, &description.apps, &edits, policy);
        if context.engine == Engine::PlainEdit {
            settled.retain(|_, verdict| *verdict != Verdict::Unviable);
            let filters = match policy.quarantine.is_empty() {
                true => [].into(),
                false => quarantine::filters(&load()?.0.tests, &policy.quarantine),
            };
            let (map, commands) = (&catalog.map, MixCommands { mix, filters });
            let output = BuildOutput { settled, layout, ..BuildOutput::default() };
            return CommandSuite::new(context, commands, policy, map, map.ordinals())
                .check(output, &[]);
        }
        let (suite, job, tests) = load()?;
        let sources = description.sources.iter().map(|(path, _)| path);
        let parts = wants_parts.then(|| parts::of(sources, &suite.observed(), &context.mirror));
        let tests = TestList { edits, points, ..tests };
        Ok(suite.into_build(
            job,
            BuildOutput { settled, layout, tests, parts, ..BuildOutput::default() },
        ))
    }
}
