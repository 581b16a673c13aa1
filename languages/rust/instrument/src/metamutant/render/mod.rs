//! One file of the metamutant. No line of the original moves.

pub(super) mod marks;
pub(super) mod splice;
pub(super) mod stand_in;
mod trials;
pub(super) mod watches;

use std::collections::BTreeSet;

use mutare_schema::Ordinal;

use self::splice::{Layer, Origin, Splices, Text, preceding};
use self::stand_in::StandIn;
pub(super) use self::trials::CANARY;
use super::blueprint::{Blueprint, BodyId, Site};
use super::search::thaw::{self, ConstantId};
use crate::compiler::marker;
use crate::survey::{Catalog, File, Form, Narrow, Returns, Spot};
use crate::syntax::{Change, Span};

const STEP: &str = "__mutare::step();";

/// One for each file of the catalog.
pub(crate) fn files(catalog: &Catalog, blueprint: &Blueprint) -> Vec<Text> {
    let thawed = thaw::thawed(catalog, blueprint);
    (0..catalog.files.len()).map(|index| file(catalog, blueprint, &thawed, index)).collect()
}

fn file(
    catalog: &Catalog,
    blueprint: &Blueprint,
    thawed: &BTreeSet<ConstantId>,
    index: usize,
) -> Text {
    let file = &catalog.files[index];
    let mut renderer = Renderer {
        catalog,
        file,
        splices: Splices::default(),
        replaced: Vec::new(),
        must_fail: false,
    };
    let trials = blueprint
        .trials
        .range(BodyId { file: index, body: 0 }..BodyId { file: index + 1, body: 0 });
    trials.for_each(|(id, trial)| renderer.trial(id.body, trial));

    let sites = blueprint.sites(catalog, index);
    let switched: BTreeSet<usize> = sites.iter().map(|site| site.body).collect();
    for (position, body) in file.bodies.iter().enumerate() {
        // Counting in a body without switches stops runaways there, but is worth no risk.
        let is_safe = !body.may_be_rewritten && !body.is_const;
        if switched.contains(&position) || !switched.is_empty() && is_safe {
            for &spot in std::iter::once(&body.entry).chain(&body.repeats) {
                renderer.precede(spot, Layer::Counter, STEP);
            }
        }
    }
    sites.iter().for_each(|site| renderer.switch(site));
    watches::splice(catalog, blueprint, index, &renderer.replaced, &mut renderer.splices);
    renderer.constants(blueprint, thawed, index);
    // Text that is sure to fail the build is never probed.
    let must_fail = renderer.must_fail;
    for mark in marks::spliced(file, blueprint, &sites).filter(|_| !must_fail) {
        for (span, layer, before, after) in marks::wrappings(mark, file.points.number(mark)) {
            renderer.wrap(span, layer, before, after);
        }
    }

    let source = &file.source.text;
    let mut text = renderer.splices.apply(source, Span::new(0, source.len()));
    for (position, condition) in file.conditions.iter().enumerate() {
        text.push(Origin::Marker, &format!("\n{condition}{}", marker(index, position)));
    }
    text
}

struct Renderer<'a> {
    catalog: &'a Catalog,
    file: &'a File,
    splices: Splices,
    /// The bodies that a trial has taken the place of.
    replaced: Vec<Span>,
    /// Whether it holds a trial that is compiled whenever the file is.
    must_fail: bool,
}

impl Renderer<'_> {
    fn wrap(&mut self, span: Span, layer: Layer, before: Text, after: Text) {
        if !self.replaced.iter().any(|body| body.contains(span)) {
            self.splices.wrap(span, layer, before, after);
        }
    }

    fn precede(&mut self, spot: Spot, layer: Layer, statement: &str) {
        let (before, after) = preceding(spot, statement);
        self.wrap(spot.span(), layer, before, after);
    }

    /// The original is the first arm, so that it settles the type and a mutant gets the blame.
    fn switch(&mut self, site: &Site) {
        let (body, number) = (&self.file.bodies[site.body], site.number());
        let span = site.narrow.map_or(body.entry.span(), Narrow::span);
        let (start, end) = (Origin::Scaffold(span.start), Origin::Scaffold(span.end));
        let (layer, call, [open, close], [outer_open, outer_close]) = match site.narrow {
            Some(Narrow::Guard(_)) => {
                let guard = Text::of(end, &format!(" if __mutare::at({number}) == 0 "));
                return self.wrap(span, Layer::ExpressionSwitch, Text::default(), guard);
            }
            Some(Narrow::Expression(_)) => (Layer::ExpressionSwitch, "at", ["(", ")"], ["(", ")"]),
            Some(Narrow::Block(_)) => (Layer::ExpressionSwitch, "at", ["(", ")"], ["", ""]),
            Some(Narrow::Statement(_)) => (Layer::StatementSwitch, "at", ["{", "}"], ["", ";"]),
            None => (Layer::WideSwitch, "pick", ["{", "}"], ["", ""]),
        };
        let arms = site.mutants.len() + usize::from(!site.line_movers.is_empty());
        let brackets = |branch| match (site.narrow, body.returns) {
            (None, Returns::Iterator) => either(branch, arms + 1),
            _ => (open.to_owned(), close.to_owned()),
        };
        let (open, close) = brackets(0);
        let before = format!("{outer_open}match __mutare::{call}({number}) {{ 0 => {open}");
        let mut after = Text::of(end, &close);
        let edited =
            site.mutants.iter().map(|&mutant| (mutant, &self.catalog.edit(mutant).changes[..]));
        let control = site.line_movers.first().map(|&mutant| (mutant, &[][..]));
        for (branch, (mutant, changes)) in (1..).zip(edited.chain(control)) {
            let label = if branch == arms { "_".to_owned() } else { branch.to_string() };
            let copy = self.copy(span, changes, &body.repeats);
            let (open, close) = brackets(branch);
            after.push(end, &format!(", {label} => "));
            after.push(Origin::Branch(mutant), &format!("{open}{copy}{close}"));
        }
        if site.narrow.is_none() {
            site.mutants.iter().for_each(|&mutant| self.reach_point(mutant));
        }
        self.wrap(
            span,
            layer,
            Text::of(start, &before),
            after.and(end, &format!(" }}{outer_close}")),
        );
    }

    fn constants(&mut self, blueprint: &Blueprint, thawed: &BTreeSet<ConstantId>, index: usize) {
        let Self { catalog, file, splices, replaced, .. } = self;
        for (position, constant) in file.constants.iter().enumerate() {
            match constant.form {
                _ if replaced.iter().any(|body| body.contains(constant.code)) => {}
                Form::Function { keyword } if thawed.contains(&(index, position)) => {
                    splices.change(&Change::new(keyword, " ".repeat(keyword.len())));
                }
                Form::Value(value) => {
                    let stand_in = StandIn { catalog, file, constant, value };
                    stand_in
                        .switch(splices, &stand_in::branches(catalog, blueprint, index, constant));
                    let mutants = catalog.mutants_in(index, constant);
                    stand_in.compare(splices, mutants.filter(|it| blueprint.compared.contains(it)));
                }
                Form::Function { .. } | Form::Fixed => {}
            }
        }
    }

    fn reach_point(&mut self, mutant: Ordinal) {
        if let Some(placement) = self.catalog.edit(mutant).placement {
            self.precede(
                placement.reach_point,
                Layer::ReachPoint,
                &format!("__mutare::reach({});", mutant.0),
            );
        }
    }

    /// `span` with `changes` made, on one line, and with no switch in it.
    fn copy(&self, span: Span, changes: &[Change], counted: &[Spot]) -> String {
        let mut splices = Splices::default();
        let survives = |spot: Span| {
            span.contains(spot) && spot != span && !changes.iter().any(|it| it.span.contains(spot))
        };
        for &spot in counted.iter().filter(|spot| survives(spot.span())) {
            let (before, after) = preceding(spot, STEP);
            splices.wrap(spot.span(), Layer::Counter, before, after);
        }
        changes.iter().for_each(|change| splices.change(change));
        splices.fold(&self.file.source.folds, span);
        splices.apply(&self.file.source.text, span).string
    }
}

/// What goes around a block to make it leaf `index` of a balanced tree of `count` iterators.
fn either(index: usize, count: usize) -> (String, String) {
    let half = count / 2;
    let (side, (open, close)) = match index.checked_sub(half) {
        _ if count == 1 => return ("{".to_owned(), "}".to_owned()),
        None => ("Left", either(index, half)),
        Some(rest) => ("Right", either(rest, count - half)),
    };
    (format!("__mutare::Either::{side}({open}"), close + ")")
}
