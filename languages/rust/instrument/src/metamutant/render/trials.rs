//! The copies of a function in which plain edits are checked.

use mutare_schema::Ordinal;

use super::Renderer;
use super::splice::{Layer, Origin, Text};
use crate::metamutant::blueprint::Trial;
use crate::survey::Body;
use crate::syntax::{Change, Span};

/// Reading it is an error that only the borrow checker, the compiler's last check, finds.
pub(crate) const CANARY: &str = "__mutare_unset";

impl Renderer<'_> {
    pub(super) fn trial(&mut self, position: usize, trial: &Trial) {
        let body = &self.file.bodies[position];
        match trial {
            Trial::Beside(mutants) => {
                // Named for a mutant, since a type's methods may be spread over several files.
                let control = self.renamed_copy(body, &format!("control_{}", mutants[0].0), &[]);
                let mut renamed_copies = Text::of(Origin::Control(position), &control);
                let gap = if self.are_sure_to_be_compiled(body, mutants) { "\n" } else { "" };
                self.must_fail |= !gap.is_empty();
                for &mutant in mutants {
                    let changes = &self.catalog.edit(mutant).changes;
                    let renamed_copy =
                        self.renamed_copy(body, &format!("trial_{}", mutant.0), changes);
                    renamed_copies.push(Origin::Trial(mutant), &format!("{gap}{renamed_copy}"));
                }
                self.wrap(body.item, Layer::Copies, Text::default(), renamed_copies);
            }
            Trial::InPlace(mutant) => {
                let span = body.entry.span();
                let copy = self.copy(span, &self.catalog.edit(*mutant).changes, &[]);
                let lines = "\n".repeat(span.text(&self.file.source.text).matches('\n').count());
                let edited = format!("{{ {} {copy} }}{lines}", canary());
                self.splices.replace(span, Text::of(Origin::Trial(*mutant), &edited));
                self.replaced.push(span);
            }
        }
    }

    /// Each error quotes its whole line, so trials are cheaper on lines of their own. They may
    /// move the lines after them only if their canaries are sure to fail the build.
    fn are_sure_to_be_compiled(&self, body: &Body, mutants: &[Ordinal]) -> bool {
        let condition = |&mutant| &self.file.conditions[self.catalog.edit(mutant).condition];
        !body.may_be_rewritten && mutants.iter().map(condition).any(String::is_empty)
    }

    fn renamed_copy(&self, body: &Body, name: &str, changes: &[Change]) -> String {
        let rename = body.name.map(|span| Change::new(span, format!("__mutare_{name}")));
        let canary = Change::new(Span::at(body.entry.span().start), canary());
        let all: Vec<Change> =
            rename.into_iter().chain([canary]).chain(changes.iter().cloned()).collect();
        format!(" {}", self.copy(body.item, &all, &[]))
    }
}

fn canary() -> String {
    format!("let {CANARY}: (); let _read = {CANARY};")
}
