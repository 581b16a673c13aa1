//! Whether a library acts on a program that links it, although nothing there calls it. If so, one
//! doctest's use of it would reach all that are merged with that one.

use std::fs;
use std::path::Path;

use mutare_rust_instrument::AT_START;
use object::read::archive::ArchiveFile;
use object::{File, Object, ObjectSection, ObjectSymbol};

/// How the names of the sections start that any code may have.
const USUAL_SECTIONS: &str = ".bss .comment .data .debug .eh_frame .gcc_except_table .group .llvm \
    .note .rela .rmeta .rodata .shstrtab .strtab .symtab .tbss .tdata .text";
/// How the symbols start that the compiler has named.
const MANGLED: [&str; 3] = ["_R", "_ZN", "DW.ref."];
const ALLOCATOR: &str = "__rust_alloc";

/// For a dependency: it has a constructor, the entry of a registry or an allocator.
pub(crate) fn may_act_uncalled(library: &Path) -> bool {
    has_any(library, |symbol| symbol.ends_with(ALLOCATOR))
}

/// For the doctests' own code, whose symbols also take the place of the C library's.
pub(crate) fn may_act_or_replace(library: &Path) -> bool {
    has_any(library, |it| {
        it.ends_with(ALLOCATOR) || !MANGLED.iter().any(|start| it.starts_with(start))
    })
}

/// A section of its own, or such a public symbol. A library that cannot be read may have either.
fn has_any(library: &Path, counts: impl Fn(&str) -> bool) -> bool {
    let search = |bytes: &[u8]| {
        for member in ArchiveFile::parse(bytes)?.members() {
            let file = File::parse(member?.data(bytes)?)?;
            let mut ours = Vec::new();
            for symbol in file.symbols().filter(|it| !it.is_undefined()) {
                if symbol.name()?.contains(AT_START) {
                    ours.extend(symbol.section_index());
                } else if symbol.is_global() && counts(symbol.name()?) {
                    return Ok(true);
                }
            }
            for section in file.sections().filter(|it| !ours.contains(&it.index())) {
                let name = section.name()?;
                if !USUAL_SECTIONS.split_whitespace().any(|it| name.starts_with(it)) {
                    return Ok(true);
                }
            }
        }
        object::Result::Ok(false)
    };
    !fs::read(library).is_ok_and(|bytes| search(&bytes) == Ok(false))
}
