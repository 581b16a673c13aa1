//! Having rustdoc compile the doctests of an older edition together, as it does from 2024 on.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use object::read::archive::ArchiveFile;
use object::{File, Object, ObjectSection};

/// Asks the wrapper of rustdoc for that.
pub(crate) const MERGE_DOCTESTS: &str = "MUTARE_MERGE_DOCTESTS";
/// Set for a rustdoc that would not have merged them by itself.
const WAS_ASKED: &str = "MUTARE_ASKED_TO_MERGE";
const UNSTABLE: &str = "RUSTC_BOOTSTRAP";
/// How the names of the sections start that any code may have.
const USUAL_SECTIONS: &str = ".bss .comment .data .debug .eh_frame .gcc_except_table .group .llvm \
    .note .rela .rmeta .rodata .shstrtab .strtab .symtab .tbss .tdata .text";

pub(super) fn ask_of(rustdoc: &mut Command, arguments: &[OsString]) {
    let editions = ["--edition=2015", "--edition=2018", "--edition=2021"];
    let is_older = arguments.iter().any(|it| editions.iter().any(|edition| it == edition));
    if is_older && env::var_os(UNSTABLE).is_none() {
        rustdoc.args(["-Zunstable-options", "--merge-doctests=auto"]);
        // The harness needs these features. A doctest must not compile for any other being allowed.
        rustdoc.arg("--doctest-build-arg=-Zallow-features=rustc_attrs,test");
        rustdoc.env(UNSTABLE, "1").env(WAS_ASKED, "1");
    }
}

/// Whether a doctest has this variable only because of the merging.
pub(super) fn has_added(variable: &OsStr) -> bool {
    variable == MERGE_DOCTESTS
        || variable == WAS_ASKED
        || variable == UNSTABLE && env::var_os(WAS_ASKED).is_some()
}

/// A doctest that puts something in a section of its own, such as a constructor or the entry of a
/// registry, would act on the others in `program`. rustdoc has their code in a library beside it.
pub(super) fn may_have_tied_doctests(program: &Path) -> bool {
    let files = program.parent().and_then(|it| it.read_dir().ok()).into_iter().flatten().flatten();
    let mut libraries =
        files.map(|it| it.path()).filter(|it| it.extension() == Some("rlib".as_ref())).peekable();
    let is_usual = |path| fs::read(path).is_ok_and(|it| has_usual_sections(&it) == Ok(true));
    env::var_os(WAS_ASKED).is_some() && !(libraries.peek().is_some() && libraries.all(is_usual))
}

fn has_usual_sections(library: &[u8]) -> object::Result<bool> {
    for member in ArchiveFile::parse(library)?.members() {
        for section in File::parse(member?.data(library)?)?.sections() {
            let name = section.name()?;
            if !USUAL_SECTIONS.split_whitespace().any(|it| name.starts_with(it)) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
