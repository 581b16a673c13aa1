//! Where the compiler's errors point.

use mutare_language::span::Span;
use mutare_schema::{Layout, Ordinal};

use crate::survey::{Catalog, File, SwitchPlacement};

/// As in `switch.exs`: a mutant's code stands at this column plus its position in the file.
const FIRST_COLUMN: usize = 2000;

pub(super) struct ErrorSite {
    /// Relative to the root of an app or of the project.
    path: String,
    line: u32,
    column: Option<usize>,
}

/// Every place that is named in an error, and none from a warning.
pub(super) fn error_sites(output: &str) -> Vec<ErrorSite> {
    let mut is_error = false;
    let in_errors = output.lines().map(str::trim_start).filter(|line| {
        is_error |= line.starts_with("error:") || line.starts_with("** (");
        is_error &= !line.starts_with("warning:");
        is_error
    });
    let error = |word: &str| {
        let mut parts = word.split(':');
        let path = parts.next().filter(|path| path.ends_with(".ex"))?.to_owned();
        let line = parts.next()?.parse().ok()?;
        Some(ErrorSite { path, line, column: parts.next().and_then(|it| it.parse().ok()) })
    };
    in_errors.flat_map(str::split_whitespace).filter_map(error).collect()
}

/// How closely an error points at a mutant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Nearness {
    Elsewhere,
    InFile,
    InSwitch,
    InCode,
}

impl ErrorSite {
    pub(super) fn is_in(&self, file: &File, span: Span) -> bool {
        file.source.path.as_str().ends_with(&self.path)
            && file.source.lines_of(span).contains(&self.line)
    }

    /// `None` if the layout has no switch for the mutant.
    pub(super) fn nearness(
        &self,
        catalog: &Catalog,
        layout: &Layout,
        mutant: Ordinal,
    ) -> Option<Nearness> {
        let (file, position) = catalog.locate(mutant);
        let nearness = |placement: SwitchPlacement| match self.is_in(file, placement.span()) {
            true if self.column == Some(FIRST_COLUMN + position) => Nearness::InCode,
            true => Nearness::InSwitch,
            false if file.source.path.as_str().ends_with(&self.path) => Nearness::InFile,
            false => Nearness::Elsewhere,
        };
        catalog.placements(layout, mutant).into_iter().map(nearness).max()
    }
}
