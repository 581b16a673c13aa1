//! What a build has compiled, as the parts by which verdicts are reused.

use std::collections::BTreeMap;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{Artifact, BuildScript};
use mutare_language::{BuildContext, LanguageError};
use mutare_rust_instrument::{CompiledCrate, CrateKind, SourceParts, paths};
use mutare_schema::{Digest, Input};
use walkdir::WalkDir;

use crate::builder::{Builder, CargoBuild, dep_info};
use crate::units::Packages;

/// For the crates of the last build in this sandbox.
pub(crate) fn before_building(context: &BuildContext) -> Option<SourceParts> {
    of_crates(serde_json::from_slice(&fs::read(memory(context)).ok()?).ok()?, context)
}

/// `linked` are the packages that run during the build. `known` saves reading the source again.
pub(crate) fn of_build(
    builder: &Builder,
    build: &CargoBuild,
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
        // A build script has written these among the sources, or they are git's.
        for file in
            files.iter().filter(|it| is_gits(it.as_str()) || context.mirror.read(it).is_err())
        {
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

    let mut source = known.filter(|it| it.are_of(&crates)).or_else(|| of_crates(crates, context));
    if let Some(SourceParts { parts, .. }) = &mut source {
        parts.inputs = inputs(&build.artifacts.scripts, outside, context);
        parts.context = made;
        parts.context.extend(outputs_of(&build.artifacts.scripts, context));
    }
    Ok(source)
}

fn of_crates(crates: Vec<CompiledCrate>, context: &BuildContext) -> Option<SourceParts> {
    let mut source = SourceParts::of(crates, &|path| context.mirror.read(path).ok())?;
    // Cargo asks git which files a package has. What a build script learns there is in its output.
    let opened = context.mirror.opened().by_builds.into_iter().map(Utf8PathBuf::into_string);
    source.parts.covered.extend(opened.filter(|it| is_gits(it)));
    Some(source)
}

fn is_gits(path: &str) -> bool {
    path.split('/').any(|name| name == ".git")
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
