//! Asking the compiler whether a macro or a hook reads the code that it is given.
//!
//! Most only pass it on, as a route's macro or a library's own `def` does. That is shown by hiding
//! the code in a string: the module must come out the same.

use std::collections::BTreeSet;

use mutare_language::LanguageError;
use mutare_language::span::Span;
use mutare_schema::{Layout, Mutant, Ordinal};

use super::compiler::{CompileResult, Compiler, Question, QuestionKind};
use super::macros::{FileMacros, clear};
use super::render::{copy, with_changes};
use crate::survey::{Attribute, Catalog, Definition, File, SwitchPlacement, Width, replaced};
use crate::syntax::quoted;

type Mutants = BTreeSet<Ordinal>;

/// What must go without switches if an answer is no.
enum Stake<'a> {
    Definitions(Vec<&'a Definition>),
    Mutants(Mutants),
}

/// Gives those of the `wanted` mutants whose switch a macro would read or go round, and drops the
/// marks that it would see.
pub(super) fn declined(
    catalog: &Catalog,
    compiler: &mut dyn Compiler,
    build: &CompileResult,
    wanted: &Mutants,
    layout: &mut Layout,
) -> Result<Mutants, LanguageError> {
    let (mut asked, mut declined) = (Vec::new(), Mutants::new());
    for file in 0..catalog.files.len() {
        let given = FileMacros::of(catalog, file, build).given_definitions();
        let (given, templated): (Vec<_>, Vec<_>) =
            given.into_iter().partition(|it| !it.bodies.is_empty());
        declined.extend(clear(catalog, file, &templated, layout));
        let trials = Trials { catalog, file, wanted, given };
        asked.extend([trials.bodies(), trials.heads(), trials.attributes()].into_iter().flatten());
    }
    while !asked.is_empty() {
        for (file, stake) in lost(compiler, std::mem::take(&mut asked))? {
            let mutants = match stake {
                // The macro may read only some of them.
                Stake::Definitions(all) if all.len() > 1 => {
                    let alone = |one| Trials { catalog, file, wanted, given: vec![one] }.bodies();
                    asked.extend(all.into_iter().filter_map(alone));
                    continue;
                }
                Stake::Definitions(read) => clear(catalog, file, &read, layout),
                Stake::Mutants(mutants) => mutants,
            };
            if let Some(&first) = mutants.first() {
                let Mutant { file, line, .. } = &catalog.map[first];
                tracing::debug!("a macro reads the code at {file}:{line}, so it gets no switch");
            }
            declined.extend(mutants);
        }
    }
    Ok(declined)
}

/// The stakes whose answer is no, each with its file.
fn lost<'a>(
    compiler: &mut dyn Compiler,
    asked: Vec<(Question, Vec<Stake<'a>>)>,
) -> Result<Vec<(usize, Stake<'a>)>, LanguageError> {
    let (questions, stakes): (Vec<_>, Vec<_>) = asked.into_iter().unzip();
    let mut lost = Vec::new();
    for ((question, stakes), answers) in
        questions.iter().zip(stakes).zip(compiler.answer(&questions)?)
    {
        let answers = answers.into_iter().chain(std::iter::repeat(false));
        let refused = stakes.into_iter().zip(answers).filter(|(_, is_safe)| !is_safe);
        lost.extend(refused.map(|(stake, _)| (question.file, stake)));
    }
    Ok(lost)
}

struct Trials<'a, 'b> {
    catalog: &'a Catalog,
    file: usize,
    wanted: &'b Mutants,
    given: Vec<&'a Definition>,
}

/// A question, and what rests on each of its answers.
type Trial<'a> = Option<(Question, Vec<Stake<'a>>)>;

impl<'a> Trials<'a, '_> {
    fn text(&self) -> &'a str {
        &self.catalog.files[self.file].source.text
    }

    fn line(&self, span: Span) -> u32 {
        self.catalog.files[self.file].source.lines.number(span.start)
    }

    fn ask(&self, kind: QuestionKind, changes: Vec<Vec<(Span, String)>>) -> Question {
        let version = |changes| with_changes(&self.catalog.files[self.file], changes);
        Question { file: self.file, kind, versions: changes.into_iter().map(version).collect() }
    }

    /// Code in place of the span, with as many lines.
    fn call(&self, span: Span, name: &str, arguments: &str) -> (Span, String) {
        let breaks = "\n".repeat(span.text(self.text()).matches('\n').count());
        (span, format!("(:mutare_switch.{name}({arguments}){breaks})"))
    }

    /// The wanted mutants with a narrow switch in `within`, each with its place.
    fn switches(&self, within: Span) -> impl Iterator<Item = (Ordinal, SwitchPlacement)> {
        let edits = self.catalog.edits_of(self.file).filter(|(it, _)| self.wanted.contains(it));
        let all = edits.flat_map(|(it, edit)| {
            edit.placements(Width::Narrow).into_iter().map(move |at| (it, at))
        });
        all.filter(move |(_, placement)| within.contains(placement.span()))
    }

    fn bodies(&self) -> Trial<'a> {
        let file = &self.catalog.files[self.file];
        let is_marked =
            |it: &&Definition| file.points.marks.iter().any(|mark| mark.clause == it.span);
        self.given.iter().find(|it| is_marked(it) || self.switches(it.span).next().is_some())?;
        let hidden = |&body: &Span| {
            // A macro may rewrite only what a mutant brings in, so it is shown the mutants.
            let copies = self
                .switches(body)
                .map(|(it, at)| self.catalog.edit(it).copy(self.text(), at.span()));
            let shown = copies.filter(|it| !it.contains(['\n', '#'])).map(|it| format!("({it})"));
            let shown = format!("[{}]", Vec::from_iter(shown).join(", "));
            let (line, column) = file.source.lines.position(self.text(), body.start);
            let (code, twin) = (quoted(body.text(self.text())), quoted(&shown));
            self.call(body, "hidden", &format!("{code}, {line}, {column}, {shown}, {twin}"))
        };
        let changes = self.given.iter().flat_map(|it| &it.bodies).map(hidden).collect();
        let stake = Stake::Definitions(self.given.clone());
        Some((self.ask(QuestionKind::Same, vec![Vec::new(), changes]), vec![stake]))
    }

    /// A copy of a clause must be treated as its original is, and change nothing else.
    fn heads(&self) -> Trial<'a> {
        let (mut without, mut with, mut mutants) = (Vec::new(), Vec::new(), Mutants::new());
        for definition in &self.given {
            let span = definition.span;
            let own = self.switches(span).filter(|(_, at)| *at == SwitchPlacement::Clause(span));
            let own = Vec::from_iter(own.map(|(mutant, _)| mutant));
            if own.is_empty() {
                continue;
            }
            let is_a_macro = definition.definer.starts_with("defmacro");
            let stubs = definition.bodies.iter().filter(|_| !is_a_macro).map(|&it| self.stub(it));
            let stubs = Vec::from_iter(stubs);
            let plain = replaced(self.text(), span, stubs.clone());
            let copy = |&mutant: &Ordinal| {
                let edit = self.catalog.edit(mutant);
                copy(self.catalog, mutant, &edit.copy_with(self.text(), span, &stubs))
            };
            let (line, copies) = (self.line(span), Vec::from_iter(own.iter().map(copy)).join(", "));
            with.push((
                span,
                format!("(:mutare_switch.clause(({plain}), {line}, [{copies}], []))"),
            ));
            without.push((span, plain));
            mutants.extend(own);
        }
        mutants.first()?;
        Some((self.ask(QuestionKind::Same, vec![without, with]), vec![Stake::Mutants(mutants)]))
    }

    /// In place of a body, since a macro there may count its calls, as Phoenix's `~p` does. The
    /// attributes that it reads stay, as a hook may have set them.
    fn stub(&self, body: Span) -> (Span, String) {
        let after_signs = body.text(self.text()).split('@').skip(1);
        let names = after_signs
            .flat_map(|it| it.split(|it: char| !it.is_alphanumeric() && it != '_').next());
        let reads =
            names.filter(|it| it.starts_with(char::is_lowercase)).map(|it| format!("@{it}"));
        self.call(body, "stub", &format!("[{}]", Vec::from_iter(reads).join(", ")))
    }

    /// With each read in the source replaced by the value, no other may be left.
    fn attributes(&self) -> Trial<'a> {
        let (mut changes, mut lines, mut stakes) = (Vec::new(), Vec::new(), Vec::new());
        for Attribute { definition, value, reads } in &self.catalog.files[self.file].attributes {
            let inside =
                self.catalog.edits_of(self.file).filter(|(_, it)| definition.contains(it.span));
            let mutants = Mutants::from_iter(inside.map(|(mutant, _)| mutant));
            if !mutants.is_disjoint(self.wanted) {
                let value = Attribute::read_as(value.text(self.text()));
                changes.extend(reads.iter().map(|&read| (read, value.clone())));
                lines.push(self.line(*definition));
                stakes.push(Stake::Mutants(mutants));
            }
        }
        lines.first()?;
        Some((self.ask(QuestionKind::Unread(lines), vec![changes]), stakes))
    }
}

/// The `mutants` whose plain edit does not compile.
pub(super) fn unviable(
    catalog: &Catalog,
    compiler: &mut dyn Compiler,
    mutants: &Mutants,
) -> Result<Mutants, LanguageError> {
    let question = |(file, File { source, .. }): (usize, &File)| {
        let own = Vec::from_iter(catalog.edits_of(file).filter(|(it, _)| mutants.contains(it)));
        let text = &source.text;
        let edited = own.iter().map(|(_, edit)| edit.apply(text, Span::new(0, text.len())));
        let versions = [text.clone()].into_iter().chain(edited).collect();
        (!own.is_empty()).then_some((Question { file, kind: QuestionKind::Fails, versions }, own))
    };
    let (questions, asked): (Vec<_>, Vec<_>) =
        catalog.files.iter().enumerate().filter_map(question).unzip();
    let answered = asked.into_iter().zip(compiler.answer(&questions)?);
    let answered = answered.flat_map(|(mutants, answers)| mutants.into_iter().zip(answers));
    Ok(answered.filter(|(_, fails)| *fails).map(|((mutant, _), _)| mutant).collect())
}
