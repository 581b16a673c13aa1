//! Taking out the marks that keep a project from compiling.

use mutare_language::{LanguageError, first_culprit};
use mutare_schema::Layout;

use super::blame;
use super::compiler::Compiler;
use crate::survey::Catalog;

/// The marks to take out of `failed`, whose build printed `output` though none of its mutants is at
/// fault. The project must have been seen to compile.
pub(super) fn culprits(
    catalog: &Catalog,
    compiler: &mut dyn Compiler,
    failed: &Layout,
    output: &str,
) -> Result<Vec<u32>, LanguageError> {
    let marks = catalog.files.iter().flat_map(|file| {
        file.points.marks.iter().map(move |mark| (file.points.number(mark), file, mark))
    });
    let present: Vec<_> = marks.filter(|(number, ..)| !failed.unprobed.contains(number)).collect();
    let mut failure_with_first = |count: usize| {
        let mut layout = failed.clone();
        layout.unprobed.extend(present[count..].iter().map(|(number, ..)| number));
        compiler.build(&layout).map(|build| build.failure)
    };
    if present.is_empty() {
        return Err(LanguageError::Broken(output.to_owned()));
    }

    let errors = blame::error_sites(output);
    let is_near = |file, clause| errors.iter().any(|error| error.is_in(file, clause));
    let near = present.iter().filter(|(_, file, mark)| is_near(file, mark.clause));
    let near: Vec<_> = near.map(|(number, ..)| *number).collect();
    if !near.is_empty() {
        return Ok(near);
    }
    let culprit = first_culprit(present.len(), |n| failure_with_first(n).map(|it| it.is_some()))?;
    Ok(vec![present[culprit].0])
}
