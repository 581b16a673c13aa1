//! The copies of a function in which plain edits are checked.

use super::Renderer;
use super::splice::{Layer, Origin, Text};
use crate::metamutant::blueprint::Trial;
use crate::survey::Body;
use crate::syntax::{Change, InsertionPoint, Span};

/// A variable that is never set. Only the borrow checker, the compiler's last check, reports a read
/// of it.
pub(crate) const CANARY: &str = "__mutare_unset";

impl Renderer<'_> {
    /// Returns whether the trial is compiled whenever the file is, and so must fail the build.
    pub(super) fn trial(&mut self, position: usize, trial: &Trial) -> bool {
        let body = &self.file.bodies[position];
        match trial {
            Trial::Beside(mutants) => {
                // Named for a mutant, since a type's methods may be spread over several files.
                let control = self.renamed_copy(body, &format!("control_{}", mutants[0].0), &[]);
                let mut copies = Text::of(Origin::Control(position), &control);
                // Each error quotes its whole line, so trials are cheaper on lines of their own.
                // They may move the lines after them only if a canary is sure to be compiled.
                let must_fail = !body.may_be_rewritten
                    && mutants.iter().any(|&it| self.condition(it).is_empty());
                let gap = if must_fail { "\n" } else { "" };
                for &mutant in mutants {
                    let changes = &self.catalog.edit(mutant).changes;
                    let copy = self.renamed_copy(body, &format!("trial_{}", mutant.0), changes);
                    copies.push(Origin::Trial(mutant), &format!("{gap}{copy}"));
                }
                self.splices.wrap(body.item, Layer::Copies, Text::default(), copies);
                must_fail
            }
            Trial::InPlace(mutant) => {
                let span = body.entry.span();
                let copy = self.copy(span, &self.catalog.edit(*mutant).changes, &[]);
                let lines = "\n".repeat(self.file.text(span).matches('\n').count());
                let edited = format!("{{ {} {copy} }}{lines}", canary());
                self.splices.replace(span, Text::of(Origin::Trial(*mutant), &edited));
                self.splices.replaced.push(span);
                false
            }
        }
    }

    fn renamed_copy(&self, body: &Body, name: &str, changes: &[Change]) -> String {
        let rename = body.name.map(|span| Change::new(span, format!("__mutare_{name}")));
        let (before, after) = match body.entry {
            InsertionPoint::Statements(_) => (canary(), ""),
            InsertionPoint::Expression(_) => (format!("{{ {} (", canary()), ") }"),
        };
        let Span { start, end } = body.entry.span();
        let [before, after] =
            [(start, &*before), (end, after)].map(|(at, text)| Change::new(Span::at(at), text));
        let all: Vec<_> = rename
            .into_iter()
            .chain([before])
            .chain(changes.iter().cloned())
            .chain([after])
            .collect();
        format!(" {}", self.copy(body.item, &all, &[]))
    }
}

fn canary() -> String {
    format!("let {CANARY}: (); let _read = {CANARY};")
}
