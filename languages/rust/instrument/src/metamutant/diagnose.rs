//! What the compiler's diagnostics say about a metamutant.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use mutare_schema::Ordinal;

use super::blueprint::{Blueprint, Trial};
use super::readers::{self, Use};
use super::render::{CANARY, Origin, Text};
use super::thawed::Thawed;
use crate::paths;
use crate::survey::{BodyId, Catalog, ConstantId, File, Form, MacroId};
use crate::syntax::Span;

/// A renamed copy is no member of the trait, but its body is checked all the same.
const NOT_A_TRAIT_MEMBER: &str = "E0407";
const FAILED_EVALUATION: &str = "E0080";
const MISMATCHED_TYPES: &str = "E0308";
const UNSET_VARIABLE: &str = "E0381";
/// A call in constant code, and a path that does not resolve.
const RUNTIME_OUT_OF_REACH: &[&str] = &["E0015", "E0433"];

#[derive(Default)]
pub(super) struct Findings {
    /// The `cfg` conditions that hold, each with its file.
    pub(super) compiled: BTreeSet<(usize, usize)>,
    /// The trials whose canary was reported, which the compiler therefore checked to the end.
    pub(super) canaries: BTreeSet<Ordinal>,
    pub(super) failed_trials: BTreeSet<Ordinal>,
    /// Edits of a constant or a macro that did not compile beside it.
    pub(super) failed_values: BTreeSet<Ordinal>,
    /// The `failed_values` that have no value at all, as when they overflow.
    pub(super) impossible_values: BTreeSet<Ordinal>,
    /// Files, each with an offset at which added text that holds no edit did not compile.
    pub(super) failed_scaffolds: BTreeSet<(usize, usize)>,
    /// Files, each with an offset of its own text at which the compiler has reported an error.
    pub(super) failed_source: BTreeSet<(usize, usize)>,
    /// The first mutants of the versions that did not compile even with no edit.
    pub(super) failed_versions: BTreeSet<Ordinal>,
    /// The positions of the diagnostics that are about a copy of some code.
    pub(super) errors_in_copies: BTreeSet<usize>,
    pub(super) failed_controls: BTreeSet<BodyId>,
    /// The macros that may have failed to expand. Their items are then missing everywhere.
    pub(super) refusing_macros: BTreeSet<MacroId>,
    /// The marks in each call of a macro that has refused one, or has read one as text.
    pub(super) refused_marks: BTreeSet<u32>,
    pub(super) uses: BTreeMap<ConstantId, Vec<Use>>,
    pub(super) faults: BTreeMap<BodyId, Faults>,
}

impl Findings {
    /// The bodies whose trials have failed with no unedited copy compiling beside them.
    pub(super) fn doubted_trials(&self, tried: &Blueprint) -> impl Iterator<Item = BodyId> {
        let doubted = tried.trials.iter().filter(|(id, trial)| match trial {
            Trial::Beside(_) => self.failed_controls.contains(id),
            Trial::InPlace(mutant) => self.failed_trials.contains(mutant),
        });
        doubted.map(|(id, _)| *id)
    }

    pub(super) fn has_failed_in(&self, file: usize, code: Span) -> bool {
        let places = (file, code.start)..(file, code.end);
        self.failed_source
            .range(places.clone())
            .chain(self.failed_scaffolds.range(places))
            .next()
            .is_some()
    }
}

/// The errors of one body of the metamutant.
#[derive(Default)]
pub(super) struct Faults {
    pub(super) branches: BTreeSet<Ordinal>,
    /// The `branches` whose type is not the original's.
    pub(super) mismatched: BTreeSet<Ordinal>,
    /// Errors in the original code, or in a switch as a whole.
    pub(super) elsewhere: BTreeSet<Span>,
    pub(super) cannot_call_the_runtime: bool,
}

/// What a span points at, line by line.
pub(super) fn marked_text(span: &DiagnosticSpan) -> impl Iterator<Item = String> {
    span.text.iter().map(|line| {
        let letters = line.text.chars().take(line.highlight_end.saturating_sub(1));
        letters.skip(line.highlight_start.saturating_sub(1)).collect()
    })
}

/// Traces each error of a build back to the text that it is in.
pub(super) struct Diagnoser<'a> {
    pub(super) catalog: &'a Catalog,
    pub(super) blueprint: &'a Blueprint,
    pub(super) texts: &'a [Text],
    pub(super) root: &'a Utf8Path,
    /// The project's `--remap-path-prefix` pairs.
    pub(super) remaps: &'a [(String, String)],
}

/// The file of a diagnostic's span, and where its first and last bytes came from.
#[derive(Clone, Copy)]
struct ErrorSpan {
    file: usize,
    first: Origin,
    last: Origin,
}

impl Diagnoser<'_> {
    pub(super) fn read(&self, diagnostics: &[Diagnostic]) -> Findings {
        let mut findings = Findings::default();
        let run = self.edits_run_at_start();
        for (position, diagnostic) in diagnostics.iter().enumerate() {
            let code = diagnostic.code.as_ref().map_or("", |code| code.code.as_str());
            let (primary, others): (Vec<_>, Vec<_>) =
                diagnostic.spans.iter().partition(|span| span.is_primary);
            if let Some(value) = readers::named_in(&diagnostic.message) {
                let uses = primary.iter().map(|span| self.kind_of_use(span));
                findings.uses.entry(value).or_default().extend(uses);
            } else if diagnostic.level == DiagnosticLevel::Error {
                for place in primary.iter().flat_map(|span| self.places(span)) {
                    self.blame_macros(&mut findings, diagnostic, place);
                    if let Origin::Source(offset) = place.first {
                        findings.failed_source.insert((place.file, offset));
                    }
                }
            }
            let Some(place) = primary.into_iter().find_map(|span| self.locate(span)) else {
                continue;
            };
            if let Origin::Trial(_) | Origin::Control(_) | Origin::Branch(_) | Origin::Version(_) =
                place.first
            {
                findings.errors_in_copies.insert(position);
            }
            match place.first {
                _ if diagnostic.level != DiagnosticLevel::Error || code == NOT_A_TRAIT_MEMBER => {}
                origin if code == UNSET_VARIABLE && diagnostic.message.contains(CANARY) => {
                    if let Origin::Trial(mutant) = origin {
                        findings.canaries.insert(mutant);
                    }
                }
                Origin::Trial(mutant) => {
                    findings.failed_trials.insert(mutant);
                }
                Origin::Branch(mutant) if self.catalog.edit(mutant).placement.is_none() => {
                    findings.failed_values.insert(mutant);
                    // A comparison also fails for a value that is only different.
                    let is_impossible = code == FAILED_EVALUATION
                        || self.blueprint.is_switched(mutant) && !run.contains(&mutant);
                    // The compiler evaluates an associated constant only where it is used.
                    let start = self.catalog.edit(mutant).span.start;
                    let may_be_unused = self.catalog.files[place.file].constants.iter().any(|it| {
                        matches!(it.form, Form::Associated(_)) && it.code.contains(Span::at(start))
                    });
                    findings
                        .impossible_values
                        .extend((is_impossible && !may_be_unused).then_some(mutant));
                }
                Origin::Version(mutant) => {
                    findings.failed_values.insert(mutant);
                    findings
                        .impossible_values
                        .extend((code == FAILED_EVALUATION).then_some(mutant));
                }
                Origin::OriginalVersion(first) => _ = findings.failed_versions.insert(first),
                Origin::Control(body) => {
                    findings.failed_controls.insert(BodyId { file: place.file, body });
                }
                origin => {
                    if let Origin::Scaffold(offset) = origin {
                        findings.failed_scaffolds.insert((place.file, offset));
                    }
                    self.blame(&mut findings, code, place, &others);
                }
            }
        }
        findings
    }

    /// These are not compiled as constant code, which may do more.
    fn edits_run_at_start(&self) -> BTreeSet<Ordinal> {
        let Self { catalog, blueprint, .. } = self;
        let values = Thawed::of(catalog, blueprint).at_start.into_iter();
        values.flat_map(|id| blueprint.branches(catalog, id.0, catalog.constant(id))).collect()
    }

    fn blame(
        &self,
        findings: &mut Findings,
        code: &str,
        at: ErrorSpan,
        others: &[&DiagnosticSpan],
    ) {
        let (Some(first), Some(last)) = (self.offset(at.first), self.offset(at.last)) else {
            return;
        };
        let span = Span::at(first).join(Span::at(last));
        let bodies = self.catalog.files[at.file].bodies.iter().enumerate();
        let around = bodies.filter(|(_, body)| body.item.contains(span));
        let innermost = around.min_by_key(|(_, body)| body.item.len()).map(|(body, _)| body);
        // An edit may start where an inner function does.
        let of_the_edit = match at.first {
            Origin::Branch(mutant) => self.catalog.edit(mutant).placement.map(|it| it.body),
            _ => None,
        };
        let Some(body) = of_the_edit.or(innermost) else { return };
        let id = BodyId { file: at.file, body };
        // An edit can make the signature wrong, as when no value is left to return.
        if let Some(Trial::InPlace(mutant)) = self.blueprint.trials.get(&id) {
            findings.failed_trials.insert(*mutant);
            return;
        }

        let others = others.iter().filter_map(|span| self.locate(span));
        let branch = std::iter::once(at).chain(others).find_map(|at| match at.first {
            Origin::Branch(mutant) if at.first == at.last => Some(mutant),
            _ => None,
        });
        let faults = findings.faults.entry(id).or_default();
        let is_added_text = matches!(at.first, Origin::Scaffold(_)) && first == last;
        if is_added_text && RUNTIME_OUT_OF_REACH.contains(&code) {
            faults.cannot_call_the_runtime = true;
        } else if let Some(mutant) = branch {
            faults.branches.insert(mutant);
            faults.mismatched.extend((code == MISMATCHED_TYPES).then_some(mutant));
        } else {
            faults.elsewhere.insert(span);
        }
    }

    fn offset(&self, origin: Origin) -> Option<usize> {
        match origin {
            Origin::Source(offset) | Origin::Scaffold(offset) => Some(offset),
            Origin::Branch(mutant) => Some(self.catalog.edit(mutant).span.start),
            _ => None,
        }
    }

    fn kind_of_use(&self, span: &DiagnosticSpan) -> Use {
        let mut places = Vec::new();
        for ErrorSpan { file, first, .. } in self.places(span) {
            match first {
                Origin::Source(offset) => places.push((file, offset)),
                Origin::Scaffold(_) => return Use::Canary,
                _ => return Use::Copied,
            }
        }
        Use::At(places)
    }

    fn blame_macros(&self, findings: &mut Findings, error: &Diagnostic, at: ErrorSpan) {
        let File { bodies, macro_items, points, .. } = &self.catalog.files[at.file];
        // No error of parsing or expansion has a code.
        let is_of_syntax = error.code.is_none();
        let (offset, may_be_a_mark) = match (at.first, is_of_syntax) {
            (Origin::Trial(it) | Origin::Branch(it), true) => {
                (self.catalog.edit(it).span.start, false)
            }
            (Origin::Control(body), true) => (bodies[body].item.start, false),
            (Origin::Source(offset), true) => (offset + 1, true),
            // A rule has taken the first word of a mark for a name.
            (Origin::Source(offset), _) if error.message.contains("`__mutare`") => {
                (offset + 1, true)
            }
            (Origin::Scaffold(offset), _) => (offset, true),
            _ => return,
        };
        let mut calls = points.marks.iter().filter_map(|mark| mark.call).filter(|_| may_be_a_mark);
        if let Some(call) = calls.find(|call| call.start < offset && offset < call.end) {
            findings.refused_marks.extend(points.numbers_in(call));
        }
        let mut macros = macro_items.iter().map(|item| item.tokens).filter(|_| is_of_syntax);
        let around = macros.find(|tokens| tokens.contains(Span::at(offset)));
        findings.refusing_macros.extend(around.map(|tokens| (at.file, tokens)));
    }

    /// The compiler's name for a file may be remapped, and may go through a link.
    fn file_named(&self, name: &Utf8Path) -> Option<usize> {
        let position = |path: &Utf8Path| {
            let path = paths::relative(path, self.root)?;
            self.catalog.files.binary_search_by(|file| file.source.path.cmp(&path)).ok()
        };
        let unmapped =
            self.remaps.iter().rev().filter_map(|(from, to)| {
                Some(Utf8Path::new(from).join(name.strip_prefix(to).ok()?))
            });
        unmapped.chain([name.to_owned()]).find_map(|path| {
            position(&path).or_else(|| position(&self.root.join(path).canonicalize_utf8().ok()?))
        })
    }

    /// `span`, and then each call that it was expanded from, as far as they are in the catalog.
    fn places(&self, span: &DiagnosticSpan) -> impl Iterator<Item = ErrorSpan> {
        let calls = std::iter::successors(Some(span), |it| Some(&it.expansion.as_ref()?.span));
        calls.filter_map(|span| {
            let file = self.file_named(span.file_name.as_ref())?;
            let first = self.texts[file].origin(span.byte_start as usize)?;
            let last = span.byte_end.saturating_sub(1).max(span.byte_start);
            Some(ErrorSpan { file, first, last: self.texts[file].origin(last as usize)? })
        })
    }

    /// An error inside a macro counts as one in the innermost call of it that is in a body.
    fn locate(&self, span: &DiagnosticSpan) -> Option<ErrorSpan> {
        self.places(span).find(|place| match place.first {
            Origin::Source(offset) => {
                let bodies = &self.catalog.files[place.file].bodies;
                bodies.iter().any(|body| body.item.contains(Span::at(offset)))
            }
            _ => true,
        })
    }
}
