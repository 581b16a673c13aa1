//! Writing the files of a metamutant. No line of the original moves.

mod associated;
mod at_start;
mod marks;
mod splice;
mod stand_in;
mod trials;
mod versions;
mod watches;

use std::collections::BTreeMap;

use mutare_schema::{Mark, Ordinal};

pub use self::associated::GETTER;
pub(super) use self::marks::{point_reader, spliced_marks};
use self::splice::{Layer, Splices};
pub(super) use self::splice::{Origin, Text};
pub(super) use self::trials::CANARY;
use super::blueprint::{Blueprint, Site};
use super::constant_graph::ConstantGraph;
use super::item_markers::Marker;
use super::readers::Readers;
use super::thawed::Thawed;
use super::versions::Versions;
use crate::compiler::marker;
use crate::survey::{BodyId, Catalog, ConstantId, File, Form, Narrow, Returns};
use crate::syntax::{Change, InsertionPoint, Span};

const STEP: &str = "__mutare::step();";

/// The text of each file of the catalog.
pub(crate) fn files(catalog: &Catalog, blueprint: &Blueprint) -> Vec<Text> {
    let (thawed, readers) = (Thawed::of(catalog, blueprint), &Readers::of(catalog, blueprint));
    let (graph, versions) = (&ConstantGraph::of(catalog), &blueprint.versions(catalog)[..]);
    let first_cell = watches::first_cell_of_versions(catalog, readers) + versions.len() as u32;
    let tables = &watches::watched_tables(catalog, blueprint, first_cell);
    let render = |((index, file), mut calls): (_, Vec<Change>)| {
        calls.extend(associated::calls(catalog, &thawed.items, file));
        calls.sort_by_key(|it| it.span);
        let splices = Splices::default();
        Renderer {
            catalog,
            blueprint,
            readers,
            graph,
            versions,
            tables,
            calls,
            index,
            file,
            splices,
        }
        .render(&thawed)
    };
    catalog
        .files
        .iter()
        .enumerate()
        .zip(versions::originals(catalog, versions))
        .map(render)
        .collect()
}

/// Writes the file at `index` of the catalog.
struct Renderer<'a> {
    catalog: &'a Catalog,
    blueprint: &'a Blueprint,
    readers: &'a Readers,
    graph: &'a ConstantGraph<'a>,
    versions: &'a [Versions<'a>],
    /// The cell of each watched table.
    tables: &'a BTreeMap<ConstantId, u32>,
    /// What stands for the uses of associated constants and of items with versions, in the file and in
    /// each copy of its code.
    calls: Vec<Change>,
    index: usize,
    file: &'a File,
    splices: Splices,
}

impl Renderer<'_> {
    fn render(mut self, thawed: &Thawed) -> Text {
        let Self { catalog, blueprint, index, file, .. } = self;
        let bodies = BodyId { file: index, body: 0 }..BodyId { file: index + 1, body: 0 };
        let mut must_fail = false;
        for (id, trial) in blueprint.trials.range(bodies) {
            must_fail |= self.trial(id.body, trial);
        }

        let sites = blueprint.sites(catalog, index);
        for position in file.bodies_with_steps(&sites) {
            let (body, Mark(mark)) = (&file.bodies[position], catalog.mark(index, position));
            self.splices.precede(body.entry, Layer::Counter, &format!("__mutare::enter({mark});"));
            body.repeats.iter().for_each(|&spot| self.splices.precede(spot, Layer::Counter, STEP));
        }
        for Marker { number, code } in
            blueprint.item_markers.of(index, file, sites.iter().map(|it| it.span))
        {
            self.splices.precede(code, Layer::Counter, &marker(index, number));
        }
        sites.iter().for_each(|site| self.switch(site));
        self.watches();
        self.versions(watches::first_cell_of_versions(catalog, self.readers));
        self.constants(thawed);
        self.splices.fold(&self.calls, Span::new(0, file.source.text.len()));
        // Text that is sure to fail the build is never probed.
        for mark in spliced_marks(file, blueprint, &sites).filter(|_| !must_fail) {
            marks::splice(&mut self.splices, mark, file.points.number(mark), &file.source.text);
        }

        let mut text = self.splices.apply(&file.source.text, Span::new(0, file.source.text.len()));
        for (position, condition) in file.conditions.iter().enumerate() {
            text.push(Origin::Marker, &format!("\n{condition}{}", marker(index, position)));
        }
        text
    }

    /// The original is the first arm, so that it settles the type and a mutant gets the blame.
    fn switch(&mut self, site: &Site) {
        let (body, number, span) = (&self.file.bodies[site.body], site.number(), site.span);
        let (start, end) = (Origin::Scaffold(span.start), Origin::Scaffold(span.end));
        let (layer, call, [open, close], [outer_open, outer_close]) = match site.narrow {
            Some(Narrow::Guard(_)) => {
                let guard = format!(" if __mutare::at({number}) == 0 ");
                return self.splices.scaffold(span, Layer::ExpressionSwitch, "", &guard);
            }
            Some(Narrow::Expression(_)) => (Layer::ExpressionSwitch, "at", ["(", ")"], ["(", ")"]),
            Some(Narrow::Block(_)) => (Layer::ExpressionSwitch, "at", ["(", ")"], ["", ""]),
            Some(Narrow::Statement(_)) => (Layer::StatementSwitch, "at", ["{", "}"], ["", ";"]),
            None => (Layer::WideSwitch, "pick", ["{", "}"], ["", ""]),
        };
        let arms = site.mutants.len() + usize::from(!site.line_movers.is_empty());
        let value_type = site.narrow.is_none().then(|| self.type_of_the_value(span)).flatten();
        let brackets = |branch| match (site.narrow, body.returns) {
            // Inference takes the square of the literals in one function.
            _ if let (1.., Some(written)) = (branch, &value_type) => (
                format!("{{ fn __mutare_arm() -> {written} {{ ("),
                ") } __mutare_arm() }".to_owned(),
            ),
            (None, Returns::Iterator) => either(branch, arms + 1),
            _ => (open.to_owned(), close.to_owned()),
        };
        let (open, close) = brackets(0);
        let before = format!("{outer_open}match __mutare::{call}({number}) {{ 0 => {open}");
        let mut after = Text::of(end, &close);
        let edited =
            site.mutants.iter().map(|&mutant| (mutant, &self.catalog.edit(mutant).changes[..]));
        // An unedited copy shows whether a test fails only because a copy has other lines.
        let control = site.line_movers.first().map(|&mutant| (mutant, &[][..]));
        for (branch, (mutant, changes)) in (1..).zip(edited.chain(control)) {
            let label = if branch == arms { "_".to_owned() } else { branch.to_string() };
            let copy = self.copy(span, changes, &body.repeats);
            let (open, close) = brackets(branch);
            after.push(end, &format!(", {label} => "));
            after.push(Origin::Branch(mutant), &format!("{open}{copy}{close}"));
        }
        if let Some(given) = body.given_type {
            // The original would tell each copy an opaque type, so that must not compile.
            let check = format!("let _: *const ({});", self.copy(given, &[], &[]));
            self.splices.precede(body.entry, Layer::Counter, &check);
        }
        if site.narrow.is_none() {
            site.mutants.iter().for_each(|&mutant| self.reach_point(mutant));
        }
        after.push(end, &format!(" }}{outer_close}"));
        self.splices.wrap(span, layer, Text::of(start, &before), after);
    }

    /// If `code` is all of a computed value.
    fn type_of_the_value(&self, code: Span) -> Option<String> {
        let constant = self.file.constants.iter().find(|it| it.code == code && it.is_computed())?;
        Some(self.static_type(constant.value()?.written_type))
    }

    fn constants(&mut self, thawed: &Thawed) {
        for (position, constant) in self.file.constants.iter().enumerate() {
            match constant.form {
                _ if self.splices.is_replaced(constant.code) => {}
                Form::Function { keyword } if thawed.items.contains(&(self.index, position)) => {
                    self.splices.change(&Change::new(keyword, " ".repeat(keyword.len())));
                }
                Form::Value(value) | Form::Computed(value)
                    if thawed.at_start.contains(&(self.index, position)) =>
                {
                    self.compute_at_start(constant, value, position);
                }
                Form::Value(value) => {
                    self.stand_in(constant, value, position);
                    self.compare_edits(constant, value);
                }
                Form::Associated(value) => self.getter(constant, value),
                Form::Function { .. } | Form::Computed(_) | Form::Fixed => {}
            }
        }
    }

    fn reach_point(&mut self, mutant: Ordinal) {
        if let Some(placement) = self.catalog.edit(mutant).placement {
            let reach = format!("{}__mutare::reach({});", self.condition(mutant), mutant.0);
            self.splices.precede(placement.reach_point, Layer::ReachPoint, &reach);
        }
    }

    /// The `#[cfg]` attributes that a mutant stands under.
    fn condition(&self, mutant: Ordinal) -> &str {
        &self.file.conditions[self.catalog.edit(mutant).condition]
    }

    /// `span` with `changes` made, on one line, and with no switch in it.
    fn copy(&self, span: Span, changes: &[Change], counted: &[InsertionPoint]) -> String {
        let mut splices = Splices::default();
        let survives = |spot: Span| {
            span.contains(spot) && spot != span && !changes.iter().any(|it| it.span.contains(spot))
        };
        for &spot in counted.iter().filter(|spot| survives(spot.span())) {
            splices.precede(spot, Layer::Counter, STEP);
        }
        changes.iter().for_each(|change| splices.change(change));
        splices.fold(&self.calls, span);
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
