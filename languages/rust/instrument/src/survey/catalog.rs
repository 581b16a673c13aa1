//! Every edit of a workspace, as a map of mutants.

use std::collections::BTreeSet;

use mutare_language::naming::{PlainEdit, name_edits};
use mutare_language::{LanguageError, Sources};
use mutare_schema::{Map, Mark, Ordinal, Reason, RelPath};

use super::uses::{Definition, DefinitionId, KnownUses};
use super::{
    Body, Constant, CrateRoot, Edit, File, Form, Value, associated, constant_uses, crawl, mentions,
};
use crate::syntax::{Source, Span};

/// The parser and the walk recurse once for each level of an expression.
const STACK_BYTES: usize = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BodyId {
    pub(crate) file: usize,
    pub(crate) body: usize,
}

/// A file, and a position in its constants.
pub(crate) type ConstantId = (usize, usize);

/// A file, and the call or definition of a macro in it.
pub(crate) type MacroId = (usize, Span);

pub struct Catalog {
    pub map: Map,
    /// Each file's edits are in the order of the map, which is by file first.
    pub(crate) files: Vec<File>,
    pub(crate) known_uses: KnownUses,
    first_ordinals: Vec<u32>,
    first_marks: Vec<u32>,
}

impl Catalog {
    /// The source files that the survey found within the scope.
    pub fn paths(&self) -> Vec<RelPath> {
        self.files.iter().map(|file| file.source.path.clone()).collect()
    }

    /// The kind of code that a mutant is in, if that is measured only when a policy asks for it.
    pub fn left_out(&self, mutant: Ordinal) -> Option<Reason> {
        self.edit(mutant).left_out
    }

    pub fn survey(roots: &[CrateRoot], sources: &dyn Sources) -> Result<Self, LanguageError> {
        let files = on_a_large_stack(|| crawl::files(roots, sources))??;
        Ok(Self::of(files, sources))
    }

    fn of(mut files: Vec<File>, sources: &dyn Sources) -> Self {
        constant_uses::name_through_macros(&mut files);
        mentions::find_the_users_of_public_values(&mut files, sources);
        associated::fix_those_named_elsewhere(&mut files, sources);
        let known_uses = KnownUses::of(&mut files, sources);
        let (mut mutants, mut first_ordinals) = (Vec::new(), Vec::new());
        for file in &mut files {
            first_ordinals.push(mutants.len() as u32);
            let found = std::mem::take(&mut file.edits);
            let Source { path, text, skips, .. } = &file.source;
            let (named, edits): (Vec<_>, _) =
                name_edits(path, text, found, skips, sources).into_iter().unzip();
            mutants.extend(named);
            file.edits = edits;
        }
        // The runtime numbers the cells of all files after the mutants.
        let (mut next, mut points) = (mutants.len() as u32, Vec::new());
        for file in &mut files {
            points.extend(file.points.narrow(&file.source, sources));
            (file.points.first, next) = (next, next + file.points.cells);
        }
        let first_mark = |next: &mut u32, file: &File| {
            Some(std::mem::replace(next, *next + file.bodies.len() as u32))
        };
        let first_marks = files.iter().scan(0, first_mark).collect();
        Self {
            map: Map { points, mutants, ..Map::default() },
            files,
            known_uses,
            first_ordinals,
            first_marks,
        }
    }

    /// What records that a body of a file was entered.
    pub(crate) fn mark(&self, file: usize, body: usize) -> Mark {
        Mark(self.first_marks[file] + body as u32)
    }

    pub fn mark_count(&self) -> usize {
        self.files.iter().map(|file| file.bodies.len()).sum()
    }

    pub(crate) fn body(&self, id: BodyId) -> &Body {
        &self.files[id.file].bodies[id.body]
    }

    pub(crate) fn constant(&self, (file, position): ConstantId) -> &Constant {
        &self.files[file].constants[position]
    }

    pub(crate) fn definition(&self, (file, position): DefinitionId) -> &Definition {
        &self.files[file].uses.definitions[position]
    }

    pub(crate) fn constants(&self) -> impl Iterator<Item = (ConstantId, &Constant)> {
        self.files.iter().enumerate().flat_map(|(index, file)| {
            file.constants.iter().enumerate().map(move |(position, it)| ((index, position), it))
        })
    }

    pub(crate) fn edits_of(&self, file: usize) -> impl Iterator<Item = (Ordinal, &Edit)> {
        (self.first_ordinals[file]..).map(Ordinal).zip(&self.files[file].edits)
    }

    /// The mutants that get a switch if `item` thaws: not those of an item or closure inside
    /// it.
    pub(crate) fn mutants_in(&self, file: usize, item: &Constant) -> impl Iterator<Item = Ordinal> {
        let File { edits, bodies, .. } = &self.files[file];
        let from = edits.partition_point(|edit| edit.span.start < item.code.start);
        let inside = (self.first_ordinals[file] + from as u32..).map(Ordinal).zip(&edits[from..]);
        let inside = inside.take_while(|(_, edit)| edit.span.start < item.code.end);
        let own = inside.filter(|(_, edit)| match (item.form, edit.placement) {
            (
                Form::Function { keyword } | Form::Computed(Value { keyword, .. }),
                Some(placement),
            ) => bodies[placement.body].item.contains(keyword),
            (Form::Value(_) | Form::Associated(_), None) => true,
            _ => false,
        });
        own.map(|(mutant, _)| mutant)
    }

    pub(crate) fn mutants_in_macros(
        &self,
        macros: &BTreeSet<MacroId>,
    ) -> impl Iterator<Item = Ordinal> {
        macros.iter().flat_map(|&(file, tokens)| {
            let inside = self.edits_of(file).filter(move |(_, edit)| tokens.contains(edit.span));
            inside.map(|(mutant, _)| mutant)
        })
    }

    pub(crate) fn edit(&self, mutant: Ordinal) -> &Edit {
        let file = self.first_ordinals.partition_point(|&first| first <= mutant.0) - 1;
        &self.files[file].edits[(mutant.0 - self.first_ordinals[file]) as usize]
    }
}

pub(crate) fn on_a_large_stack<T: Send>(
    work: impl FnOnce() -> T + Send,
) -> Result<T, LanguageError> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let thread = thread.map_err(LanguageError::io("a thread".as_ref()))?;
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

impl PlainEdit for Edit {
    fn place(&self) -> (&str, &str, Span) {
        (self.operator, &self.item, self.span)
    }

    fn is_in_a_macro(&self) -> bool {
        self.is_in_a_macro
    }

    fn exclude(&mut self, reason: Reason) {
        self.left_out = Some(reason);
    }

    fn replacement(&self, text: &str) -> String {
        let (mut new, mut cursor) = (String::new(), self.span.start);
        for change in &self.changes {
            new.push_str(&text[cursor..change.span.start]);
            new.push_str(&change.text);
            cursor = change.span.end;
        }
        new + &text[cursor..self.span.end]
    }
}
