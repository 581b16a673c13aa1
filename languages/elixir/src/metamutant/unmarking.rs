//! Taking out the marks that keep a project from compiling.

use std::collections::BTreeSet;

use mutare_language::LanguageError;
use mutare_schema::Layout;

use super::blame;
use super::builder::Builder;
use crate::survey::Catalog;

/// The marks to go without besides those of `failed`, whose build printed `output` though none of
/// its mutants is at fault. An error if the project does not compile without marks either.
pub(super) fn culprits(
    catalog: &Catalog,
    builder: &mut Builder,
    failed: &Layout,
    output: &str,
) -> Result<Vec<u32>, LanguageError> {
    let marks = catalog.files.iter().flat_map(|file| {
        file.points.marks.iter().map(move |mark| (file.points.number(mark), file, mark))
    });
    let present: Vec<_> = marks.filter(|(number, ..)| !failed.unprobed.contains(number)).collect();
    let mut failure_with_first = |count: usize| {
        let later: BTreeSet<_> = present[count..].iter().map(|(number, ..)| *number).collect();
        let layout = Layout { unprobed: &failed.unprobed | &later, ..failed.clone() };
        builder.build(&layout).map(|build| build.failure)
    };
    let own = if present.is_empty() { Some(output.to_owned()) } else { failure_with_first(0)? };
    if let Some(output) = own {
        return Err(LanguageError::Broken(output));
    }

    let errors = blame::error_sites(output);
    let near = present
        .iter()
        .filter(|(_, file, mark)| errors.iter().any(|it| it.is_in(file, mark.clause)));
    let near: Vec<_> = near.map(|(number, ..)| *number).collect();
    if !near.is_empty() {
        return Ok(near);
    }
    let (mut builds, mut fails) = (0, present.len());
    while fails - builds > 1 {
        let middle = builds.midpoint(fails);
        *(if failure_with_first(middle)?.is_some() { &mut fails } else { &mut builds }) = middle;
    }
    Ok(vec![present[builds].0])
}
