//! What a build has compiled, as the parts by which verdicts are reused.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{Artifact, BuildScript};
use mutare_language::parts::Parts;
use mutare_language::{BuildContext, LanguageError};
use mutare_rust_instrument::{CompiledCrate, CrateKind, SourceParts, paths};
use mutare_schema::{Digest, Input};
use walkdir::WalkDir;

use crate::builder::{Builder, CargoBuild, dep_info};
use crate::manifests;
use crate::resolved::Resolved;
use crate::units::{Packages, Units};

/// For the crates of the last build in this sandbox.
pub(crate) fn before_building(context: &BuildContext, units: &Units) -> Option<SourceParts> {
    let mut source =
        of_crates(serde_json::from_slice(&fs::read(memory(context)).ok()?).ok()?, context)?;
    source.parts.covered.extend(of_cargo_alone(context, units));
    Some(source)
}

/// `linked` are the packages that run during the build. `known` saves reading the source again.
pub(crate) fn of_build(
    builder: &Builder,
    build: &CargoBuild,
    resolved: &Resolved,
    linked: &Packages,
    known: Option<SourceParts>,
) -> Result<Option<SourceParts>, LanguageError> {
    let (context, artifacts) = (&builder.context, &build.artifacts.local_artifacts);
    let (mut crates, mut made, mut outside) = (Vec::new(), BTreeMap::new(), Vec::new());
    for (artifact, record) in artifacts.iter().zip(dep_info::records(artifacts, &builder.target())?)
    {
        let Some(root) = paths::relative(&artifact.target.src_path, &build.root) else {
            return Ok(None);
        };
        let read = dep_info::files_in(&record)
            .map(|it| mutare_sandbox::normalise_path(&build.root.join(it)));
        let (inside, others): (Vec<_>, Vec<_>) =
            read.partition(|it| context.mirror.in_project(it).is_some());
        outside.extend(others);
        let files = Vec::from_iter(inside.iter().filter_map(|it| paths::relative(it, &build.root)));
        for file in files.iter().filter(|it| is_cargos(it.as_str())) {
            let content = fs::read(build.root.join(file.as_str())).unwrap_or_default();
            made.insert(file.to_string(), Digest::of_content(&content));
        }
        let kind = kind_of(artifact, builder.members.hold(linked, &root));
        crates.push(CompiledCrate {
            root,
            kind,
            is_a_test: artifact.profile.test,
            files: files.into_iter().collect(),
        });
    }
    crates.sort();
    crates.dedup();
    let json = serde_json::to_vec(&crates).expect("they are strings");
    fs::write(memory(context), json).map_err(LanguageError::io(&memory(context)))?;

    let BuildContext { mirror, .. } = context;
    let sources = BTreeSet::from_iter(crates.iter().flat_map(|it| &it.files));
    let sources = sources.into_iter().filter(|it| mirror.read(it).is_ok());
    made.extend(manifests::taken_by(build, resolved, mirror, sources));
    made.extend(outputs_of(&build.artifacts.scripts, context));
    made.insert("what the build writes among the sources".to_owned(), mirror.digest_of_products());

    let mut source = known.filter(|it| it.are_of(&crates)).or_else(|| of_crates(crates, context));
    if let Some(SourceParts { parts, .. }) = &mut source {
        parts.inputs = inputs(&build.artifacts.scripts, outside, context);
        parts.context = made;
        parts.covered.extend(of_cargo_alone(context, &resolved.units));
    }
    Ok(source)
}

fn of_crates(crates: Vec<CompiledCrate>, context: &BuildContext) -> Option<SourceParts> {
    SourceParts::of(crates, &|path| context.mirror.read(path).ok())
}

/// What Cargo opens to find the packages and their files. What it makes of that is in the context,
/// and so is what a build script does. Only a procedural macro could list a folder unseen.
fn of_cargo_alone(context: &BuildContext, units: &Units) -> Vec<String> {
    let may_list = units.has_a_proc_macro();
    let covered = |path: Utf8PathBuf| match is_cargos(path.as_str()) {
        true => Some(path.into_string()),
        false if may_list || !context.mirror.root().join(&path).is_dir() => None,
        false => Some(Parts::listing(path.as_str())),
    };
    context.mirror.opened().by_builds.into_iter().filter_map(covered).collect()
}

fn is_cargos(path: &str) -> bool {
    manifests::is_one(path) || path.split('/').any(|name| name == ".git" || name == ".gitignore")
}

fn kind_of(Artifact { target, .. }: &Artifact, is_linked: bool) -> CrateKind {
    match target {
        _ if target.is_test() || target.is_bench() => CrateKind::Outer,
        _ if target.is_example() => CrateKind::Example,
        _ if target.is_custom_build() || target.is_proc_macro() || is_linked => {
            CrateKind::CompileTime
        }
        _ => CrateKind::Product,
    }
}

/// What the scripts have told Cargo to watch, and the `files` that are not mutare's own.
fn inputs(
    scripts: &[BuildScript],
    mut files: Vec<Utf8PathBuf>,
    context: &BuildContext,
) -> Vec<Input> {
    let mut variables = Vec::new();
    for script in scripts {
        let output = fs::read(script.out_dir.with_file_name("output")).unwrap_or_default();
        for line in String::from_utf8_lossy(&output).lines() {
            match line.trim_start_matches("cargo").trim_start_matches(':').split_once('=') {
                Some(("rerun-if-env-changed", name)) => {
                    variables.push(Input::Variable(name.into()))
                }
                Some(("rerun-if-changed", path)) if script.package_id.repr.starts_with("path+") => {
                    files.push(path.into())
                }
                _ => {}
            }
        }
    }
    files.retain(|it| it.is_absolute() && !context.mirror.is_in_the_sandbox(it));
    let all = files.iter().flat_map(WalkDir::new).flatten();
    let files = all
        .map(|it| it.path().to_string_lossy().into_owned())
        .chain(files.iter().map(Utf8PathBuf::to_string));
    files.flat_map(|it| [Input::File(it.clone()), Input::Listing(it)]).chain(variables).collect()
}

/// What each package's script has told Cargo and has written, wherever the sandbox is.
fn outputs_of(scripts: &[BuildScript], context: &BuildContext) -> BTreeMap<String, Digest> {
    let sandbox = context.mirror.tree_base("");
    let sandbox = sandbox.parent().map_or("", Utf8Path::as_str);
    let mut outputs = BTreeMap::<_, Vec<_>>::new();
    for BuildScript { package_id, cfgs, env, linked_libs, out_dir, .. } in scripts {
        let mut output = format!("{cfgs:?} {env:?} {linked_libs:?}");
        for file in WalkDir::new(out_dir).sort_by_file_name().into_iter().flatten() {
            let content = fs::read(file.path()).unwrap_or_default();
            output += &format!("{:?} {}", file.file_name(), content.escape_ascii());
        }
        let output = output.replace(out_dir.as_str(), "").replace(sandbox, "");
        let package = package_id.repr.rsplit('/').next().unwrap_or_default();
        let name = format!(
            "the output of the build script of {}",
            package.split('#').next().unwrap_or(package)
        );
        outputs.entry(name).or_default().push(Digest::of_content(output.as_bytes()));
    }
    let joined = |(name, mut digests): (String, Vec<Digest>)| {
        digests.sort();
        digests.dedup();
        (name, Digest::of_content(format!("{digests:?}").as_bytes()))
    };
    outputs.into_iter().map(joined).collect()
}

fn memory(context: &BuildContext) -> Utf8PathBuf {
    context.state.join("crates.json")
}
